
// What does not depend on the reader's choice: the header, what is left out, and a survey's chart.

function showHeader() {
  const { totals } = page;
  const sides = page.sides.map(({ label, heading, settings }, side) => {
    const end = side === 0 ? "before" : "after";
    const answeredFor = Object.assign(element("span", "", heading), { title: settings?.cpus.join(", ") ?? "" });
    const folded = `${totals[`folded_${end}`]} of ${count(totals[`accesses_${end}`], "access")} folded`;
    const flags = `${page.flags} ${label}`.trim();
    return element("p", "", element("b", "", isComparison ? end : ""), answeredFor, element("code", "", flags), element("span", "", page.ranking ? "" : folded));
  });
  byId("sides").append(...sides);
  const verdicts = views.flatMap((view) => (hasProofs ? view.rows.map(verdictOf) : []));
  const tally = (names) => names.map((name) => `${verdicts.filter((it) => it === name).length} ${name}`).join(", ");
  if (page.ranking) byId("totals").append(page.ranking[0]);
  else if (isComparison) byId("totals").append(`${totals.gained} gained · ${totals.lost} lost`);
  else if (hasProofs) byId("totals").append(`folds: ${tally(["proved", "refuted", "unknown"])} · missed: ${tally(["safe", "unsafe", "undecided"])}`);
}

function showLeftOut() {
  const { complaints, skipped, unlisted } = page;
  const errors = complaints.filter((line) => line.startsWith("error")).length;
  const parts = [
    errors && element("b", "lost", count(errors, "error")),
    complaints.length > errors && count(complaints.length - errors, "warning"),
    skipped.length && `${skipped.length} skipped`,
    unlisted,
  ].filter(Boolean);
  const [summary, lines] = byId("left-out").children;
  summary.append(...parts.flatMap((part, at) => (at ? [" · ", part] : [part])));
  for (const line of [...complaints, ...skipped]) lines.append(element("p", "", line));
  Object.assign(byId("left-out"), { hidden: !parts.length, open: errors > 0 });
  summary.inert = !lines.children.length;
}

function showRanking([, bars]) {
  const longest = Math.max(1, ...bars.map((bar) => bar.accesses));
  const link = (view, ...content) => Object.assign(element("a", "", ...content), { href: fragment(identity(view)) });
  bars.forEach(({ section, name, accesses, remark }, at) => {
    if (section !== bars[at - 1]?.section) byId("ranking").append(element("h2", "", section));
    const examples = views.filter((view) => view.topic === name);
    const bar = element("span", "bar");
    bar.style.width = `${(100 * accesses) / longest}%`;
    const parts = [element("code", "", name), element("span", "track", bar), element("span", "", element("b", "", accesses), ` ${remark}`)];
    const row = examples.length ? link(examples[0], ...parts) : element("div", "quiet", ...parts);
    row.classList.add("rank");
    const example = (view) => {
      const { line, source } = view.rows.length ? tables.accesses[lastShown(view.rows[0]).access] : {};
      const place = source ? placeOf(source) : `${view.file}${line ? `:${line}` : ""}`;
      return element("li", "", link(view, abridged(nameOf(view), examples.map(nameOf), 60)), ` ${place} ${runOf(view)}`);
    };
    byId("ranking").append(row, element("ul", "", ...examples.map(example)));
  });
  byId("to-ranking").hidden = false;
}
