
// The filters' buttons, and the list of functions.

const functions = new List(byId("functions"), (view, isPassing) => go({ view, row: undefined }, isPassing));

function showFunctions({ filter, find }) {
  const found = views.filter((view) => isFound(view, find));
  byId("find").value = find;
  for (const button of byId("filters").children) {
    button.ariaPressed = button.value === filter;
    button.lastChild.textContent = found.filter((view) => keeps(filters[button.value], view)).length;
  }

  const groupOf = (view) => view && (barOf(view)?.heading ?? `${view.file} ${runOf(view)}`);
  const groups = Map.groupBy(found, groupOf);
  const folder = sharedFolder([...new Set(views.map((view) => view.file))]);
  functions.fill({
    headings: page.ranking ? ["function"] : ["function", "accesses", "folded", "cost"],
    items: listedViews({ filter, find }),
    heading(view, previous) {
      const group = groupOf(view);
      if (group === groupOf(previous)) return null;
      const isCut = !page.ranking && folder.length > 16;
      return titled(element("td", "heading", isCut ? `…${group.slice(folder.length - 1)}` : group), group);
    },
    cells: (view) => [nameCell(view, groups.get(groupOf(view))), ...(page.ranking ? [] : countCells(view))],
  });
}

function nameCell(view, neighbours) {
  const name = breakable(abridged(nameOf(view), neighbours.map(nameOf), 48));
  const badges = FINDINGS.flatMap((verdict) => {
    const { length } = view.rows.filter(hasVerdict(verdict));
    return length ? [element("b", `badge ${verdict}`, `${length} ${verdict}`)] : [];
  });
  if (view.notes) badges.push(titled(element("b", "badge doubt", "note"), view.notes.join("\n")));
  return titled(element("td", "name", ...name, ...badges.flatMap((badge) => [" ", badge])), nameOf(view));
}

function countCells({ counts, costs }) {
  const { accesses_before, accesses_after, folded_before, folded_after, gained, lost } = counts;
  return [
    element("td", "quiet", fromTo([accesses_before, accesses_after])),
    element("td", lost ? "lost" : gained ? "gained" : "", fromTo([folded_before, folded_after])),
    costCell(costs.map((side) => side.instructions)),
  ];
}

const costCell = (sides) => titled(element("td", sides.at(-1) ? "costly" : "quiet", fromTo(sides)), "address instructions");
