
// The keyboard.

// Says whether the key was taken. The browser scrolls the focused pane with those that are not.
function press(event) {
  const { key, target } = event;
  if (target === byId("find")) {
    if (!["Enter", "ArrowDown"].includes(key)) return false;
    byId("functions").focus();
    return true;
  }
  const panes = ["functions", "ranking", "accesses", "detail"].map(byId).filter((pane) => pane.offsetParent);
  const at = Math.max(0, panes.findIndex((pane) => pane.contains(target)));
  const action = {
    n: () => step(1, event.repeat),
    p: () => step(-1, event.repeat),
    "/": () => byId("find").select(),
    ArrowLeft: () => panes[at - 1]?.focus(),
    ArrowRight: () => panes[at + 1]?.focus(),
  }[key];
  action?.();
  if (action || byId("left-out").contains(target)) return Boolean(action);
  return [functions, accesses].some((list) => list.box === panes[at] && list.press(event));
}

// Goes to the next row of interest in a direction, through the listed functions and round their end.
function step(direction, isPassing) {
  const [{ items }, stops] = [functions, stopsUnder(filters[state.filter])];
  const start = Math.max(0, items.indexOf(state.view));
  for (let passed = 0; items.length && passed <= items.length; passed++) {
    const view = items.at((start + direction * passed) % items.length);
    const isBeyond = (row) => passed > 0 || !state.row || (row.index - state.row.index) * direction > 0;
    const row = view.rows[direction > 0 ? "find" : "findLast"]((it) => isBeyond(it) && stops.row(it));
    if (row) return go({ view, row }, isPassing);
  }
  byId("message").textContent = `No listed function has any ${stops.noun}.`;
}
