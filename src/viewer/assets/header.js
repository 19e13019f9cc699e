
// The header: what each side answered for, and the totals.

function showHeader() {
  byId("sides").append(...page.sides.map(sideSummary));
  byId("totals").append(...totalLines().map((line) => element("p", "", line)));
}

function sideSummary({ label, heading, settings }, side) {
  const end = side === 0 ? "before" : "after";
  const folded = `${page.totals[`folded_${end}`]} of ${count(page.totals[`accesses_${end}`], "access")} folded`;
  const instructions = views.reduce((sum, view) => sum + view.costs[side].instructions, 0);
  const cost = count(instructions, "address instruction") + (page.hides_unchanged ? " in the listed functions" : "");
  return element(
    "p",
    "",
    element("b", "", isComparison ? end : ""),
    titled(element("span", "", heading), settings?.cpus.join(", ") ?? ""),
    element("code", "", `${page.flags} ${label}`.trim()),
    element("span", "", page.ranking ? "" : `${folded}, ${cost}`),
  );
}

function totalLines() {
  if (page.ranking) return page.ranking.totals;
  if (isComparison) return [`${page.totals.gained} gained · ${page.totals.lost} lost`];
  if (!hasProofs) return [];
  const tally = (...verdicts) => verdicts.map((it) => `${tables.proofs.filter(({ verdict }) => verdict === it).length} ${it}`).join(", ");
  return [`folds: ${tally("proved", "refuted", "unknown")}`, `missed: ${tally("safe", "unsafe", "undecided")}`];
}
