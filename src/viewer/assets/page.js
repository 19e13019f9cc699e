
// What the reader has chosen. All of it is in the URL's fragment, so that a link, a reload and Back restore it.

// `access` is an index into the view's rows. A survey's ranking has no view.
let state = {};
const functions = new List(byId("functions"), (view, isPassing) => go({ view, access: undefined }, isPassing));
const accesses = new List(byId("accesses"), (row, isPassing) => go({ access: state.view.rows.indexOf(row) }, isPassing));

const isFound = (view, find) => {
  view.words ??= `${view.topic ?? ""} ${view.file} @${view.name} @"${view.name}" @${nameOf(view)} ${runOf(view)}`.toLowerCase();
  return find.toLowerCase().split(/\s+/).every((word) => view.words.includes(word));
};

function go(changes, replacesEntry = false) {
  show({ ...state, message: "", ...changes });
  const { filter, find, view, access } = state;
  const link = fragment({ show: filter === "all" ? "" : filter, find, ...(view && identity(view)), access: access ?? "" });
  if (link !== location.hash) history[replacesEntry ? "replaceState" : "pushState"](null, "", link);
}

function followLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  // A link that is typed by hand may name the function alone.
  const view = views.find((it) => Object.entries(identity(it)).every(([key, value]) => (link.get(key) ?? value) === value));
  const isNamed = link.has("function");
  const access = isNamed && view?.rows[link.get("access")]?.[1] ? Number(link.get("access")) : undefined;
  const isStale = isNamed && (!view || (link.has("access") && access === undefined));
  show({
    filter: Object.hasOwn(filters, link.get("show")) ? link.get("show") : "all",
    find: link.get("find") ?? "",
    view: isNamed ? view : undefined,
    access,
    message: isStale ? `This page has no ${view ? "such access in " : "function "}@${link.get("function")}, which the link names.` : "",
  });
}

// Keeps as much of the choice as the filters let through, and draws what has changed.
function show(wanted) {
  const old = state;
  state = wanted;
  const isRefiltered = old.filter !== state.filter || old.find !== state.find;
  if (isRefiltered) showFunctions();
  const { items } = functions;
  if (items.length && !items.includes(state.view) && (state.view || !page.ranking)) {
    Object.assign(state, { view: mostTelling(items, (view) => view.rows), access: undefined });
  }
  // While nothing matches, the choice is kept for when the filter is cleared.
  const view = items.length ? state.view : undefined;
  const nothing = views.length ? "No function matches the filter." : page.ranking ? "" : "No function is listed.";
  byId("message").textContent = state.message || (items.length ? "" : nothing);
  byId("ranking").hidden = !page.ranking || Boolean(state.view);
  byId("function").hidden = !view;
  document.title = view ? `@${view.name} · bitdag` : "bitdag";
  functions.mark(view);
  if (!view) return;
  if (isRefiltered || view !== old.view) showFunction(view);
  const isKept = accesses.items.includes(view.rows[state.access]);
  const row = isKept ? view.rows[state.access] : mostTelling(accesses.items, (it) => [it]);
  state.access = row && view.rows.indexOf(row);
  accesses.mark(row);
  showAccess(view, row);
}

function showFunctions() {
  const found = views.filter((view) => isFound(view, state.find));
  byId("find").value = state.find;
  for (const button of byId("filters").children) {
    button.ariaPressed = button.value === state.filter;
    button.lastChild.textContent = found.filter((view) => keeps(filters[button.value], view)).length;
  }
  const { noun } = stop();
  byId("previous").replaceChildren(element("kbd", "", "p"), " previous");
  byId("next").replaceChildren(element("kbd", "", "n"), ` next ${noun}`);

  const groupOf = (view) => view && (view.topic ?? `${view.file} ${runOf(view)}`);
  const namesIn = Map.groupBy(found, groupOf);
  const folder = sharedFolder([...new Set(views.map((view) => view.file))]);
  const cell = (className, text) => element("td", className, text);
  functions.fill({
    headings: ["function", ...(page.ranking ? [] : ["accesses", ...(isComparison ? sideNames : ["folded"])])],
    items: found.filter((view) => keeps(filters[state.filter], view)),
    heading(view, previous) {
      if (groupOf(view) === groupOf(previous)) return null;
      const text = view.topic ?? `${folder.length > 16 ? `…${view.file.slice(folder.length - 1)}` : view.file} ${runOf(view)}`;
      return Object.assign(cell("heading", text), { title: groupOf(view) });
    },
    cells(view) {
      const others = namesIn.get(groupOf(view)).map(nameOf);
      const name = element("td", "name", ...breakable(abridged(nameOf(view), others, 48)));
      name.title = nameOf(view);
      if (view.notes) name.append(" ", Object.assign(element("b", "doubt", "note"), { title: view.notes.join("\n") }));
      if (page.ranking) return [name];
      const { accesses_before, accesses_after, folded_before, folded_after, gained, lost } = view.counts;
      const all = accesses_before === accesses_after ? accesses_after : `${accesses_before}→${accesses_after}`;
      const after = cell(lost ? "lost" : gained ? "gained" : "", folded_after);
      return [name, cell("quiet", all), ...(isComparison ? [cell("", folded_before)] : []), after];
    },
  });
}

function showFunction(view) {
  byId("name").textContent = view.demangled ?? `@${view.name}`;
  const checks = view.prefixes ? `[${view.prefixes.join(",")}]` : "";
  const symbol = view.demangled ? `@${view.name}` : "";
  byId("file").textContent = [view.file, runOf(view), checks, symbol].filter(Boolean).join(" · ");
  byId("notes").textContent = (view.notes ?? []).map((note) => `note: ${note}`).join("\n");
  byId("accesses").hidden = byId("legend").hidden = !view.rows.length;
  accesses.fill({
    headings: ["#", "line", ...sideNames, ...(hasTwoSides || hasProofs ? [""] : [])],
    items: view.rows.filter(filters[state.filter].row ?? Boolean),
    cells: (row) => accessCells(row, view.rows.indexOf(row)),
  });
}

function accessCells(row, index) {
  const sides = shownOn(row).map((shown) => shown && tables.accesses[shown.access]);
  const side = (access) => {
    if (!access) return element("td", "quiet", "none");
    const part = (text, member) => element(sides.every((it) => !it || it[member] === access[member]) ? "span" : "mark", "", text);
    const { kind, bytes, space = "private", origin, form, imm, reason } = access;
    const parts = [part(`${space === "private" && origin !== "ir" ? origin : space} ${kind}`, "kind"), part(count(bytes, "byte"), "bytes")];
    parts.push(part(form, "form"), part(`offset:${imm}`, "imm"), element("span", "", reason));
    return element("td", imm ? "side" : "side quiet", ...parts.flatMap((it) => [it, " "]));
  };
  const word = row[0] ?? verdictOf(row) ?? "";
  const last = hasTwoSides || hasProofs ? [element("td", word, word)] : [];
  return [element("td", "quiet", index), element("td", "", sides.findLast(Boolean).line ?? ""), ...sides.map(side), ...last];
}

function showAccess(view, row) {
  const shown = row ? shownOn(row) : [];
  const quote = (it) => {
    const { line, source } = tables.accesses[it.access];
    const places = source ? [source, ...(source.inlined_at ?? [])].map(placeOf).join(", inlined at ") : "";
    return [line ? `line ${line}: ${tables.lines[it.line] ?? ""}` : "", places && `at ${places}`];
  };
  byId("source").textContent = [...new Set(shown.filter(Boolean).flatMap(quote))].filter(Boolean).join("\n");
  const tried = page.ranking?.[1].find((bar) => bar.name === view.topic);
  const label = (side) => (tried ? ["", `--with ${tried.with}`][side] : page.sides[side].label);
  const heading = (side) => element("h3", "", sideNames[side], element("code", "", `${view.cpus[side]} ${label(side)}`));
  const sections = row && shown[0] === shown[1]
    ? [sideOf(shown[0], element("h3", "", "the same before and after"))]
    : shown.map((it, side) => sideOf(it, hasTwoSides ? heading(side) : element("span", "")));
  byId("pictures").replaceChildren(...sections);
}

const stop = () => (filters[state.filter].row ? filters[state.filter] : usualStop);

// Goes to the next row of interest in a direction, through the listed functions and round their end.
function step(direction, isPassing) {
  const { items } = functions;
  const start = Math.max(0, items.indexOf(state.view));
  for (let passed = 0; items.length && passed <= items.length; passed++) {
    const view = items.at((start + direction * passed) % items.length);
    const isBeyond = (at) => passed > 0 || !state.view || (at - state.access) * direction > 0;
    const access = view.rows[direction > 0 ? "findIndex" : "findLastIndex"]((row, at) => isBeyond(at) && stop().row(row));
    if (access >= 0) return go({ view, access }, isPassing);
  }
  byId("message").textContent = `No listed function has a ${stop().noun}.`;
}

// Says whether the key was taken.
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
  return Boolean(action) || [functions, accesses].some((list) => list.box === panes[at] && list.press(event));
}

showHeader();
showLeftOut();
if (page.ranking) showRanking(page.ranking);
for (const value of Object.keys(filters)) {
  const button = element("button", "", `${value} `, element("b", ""));
  byId("filters").append(Object.assign(button, { value, onclick: () => go({ filter: value }) }));
}
// Back returns to what was shown before the search, and not through each letter.
byId("find").oninput = ({ target }) => go({ find: target.value }, state.find !== "");
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
document.onkeydown = (event) => {
  if (!(event.ctrlKey || event.altKey || event.metaKey) && press(event)) event.preventDefault();
};
window.onpopstate = followLink;
followLink();
byId("functions").focus({ preventScroll: true });
