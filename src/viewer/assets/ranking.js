
// A survey's chart. Bars of one unit share a scale.

const UNITS = { instructions: "instruction", accesses: "fold" };

function showRanking({ bars, idle }) {
  const longest = (unit) => Math.max(1, ...bars.map((bar) => bar[unit] ?? 0));
  const measure = (unit, number) => {
    const bar = element("span", `bar ${unit}`);
    bar.style.width = number > 0 ? `max(2px, ${(100 * number) / longest(unit)}%)` : 0;
    return element("span", "measure", element("span", "track", bar), element("b", "", count(number, UNITS[unit])));
  };
  for (const [section, ofSection] of Map.groupBy(bars, (bar) => bar.section)) {
    byId("ranking").append(element("h2", "", section));
    for (const bar of ofSection) {
      const examples = views.filter((view) => view.topic === bar.topic);
      const measures = Object.keys(UNITS).flatMap((unit) => (bar[unit] === null ? [] : [measure(unit, bar[unit])]));
      const parts = [element("span", "label", element("code", "", bar.label), element("span", "quiet", bar.remark)), element("span", "", ...measures)];
      const row = examples.length ? exampleLink(examples[0], ...parts) : element("div", "", ...parts);
      row.classList.add("rank");
      byId("ranking").append(row, element("ul", "", ...examples.map((view) => exampleItem(view, examples))));
    }
  }
  if (idle.length) byId("ranking").append(element("h2", "", "No gain alone"), element("p", "quiet", idle.join(", ")));
  byId("to-ranking").hidden = false;
}

const exampleLink = (view, ...content) => Object.assign(element("a", "", ...content), { href: linkTo({ view, row: view.rows[0] }) });

function exampleItem(view, examples) {
  const { line, source } = view.rows.length ? lastSide(view.rows[0]).access : {};
  const place = `${view.file}${line ? `:${line}` : ""}${source ? `, at ${placeOf(source)}` : ""}`;
  return element("li", "", exampleLink(view, abridged(nameOf(view), examples.map(nameOf), 60)), ` ${place} ${runOf(view)}`);
}
