
// The kinds of access that a reader can ask for, and the search.

const hasVerdict = (...verdicts) => (row) => verdicts.includes(verdictOf(row));

// A filter keeps the functions that have a row which passes `row`, or that themselves pass `view`.
const filters = {
  all: { view: () => true },
  ...(isComparison && {
    changed: { row: (row) => row.change !== null, noun: "change" },
    gained: { row: (row) => row.change === "gained", noun: "gain" },
    lost: { row: (row) => row.change === "lost", noun: "loss" },
  }),
  ...(hasProofs && {
    refuted: { row: hasVerdict("refuted"), noun: "refuted fold" },
    unproved: { row: hasVerdict("unknown", "undecided"), noun: "open question" },
    unsafe: { row: hasVerdict("unsafe"), noun: "unsafe miss" },
    safe: { row: hasVerdict("safe"), noun: "safe miss" },
  }),
  ...(!page.ranking && {
    missed: { row: (row) => Boolean(lastSide(row)?.is_missed), noun: "missed fold" },
    costly: { row: (row) => lastSide(row)?.cost !== undefined, noun: "cost" },
  }),
  doubtful: { view: (view) => Boolean(view.notes) },
};
const keeps = (filter, view) => (filter.view ? filter.view(view) : view.rows.some(filter.row));
const keptRows = (filter, view) => (filter.row ? view.rows.filter(filter.row) : view.rows);

// The verdicts that a reader of proofs looks for, the gravest first.
const FINDINGS = ["refuted", "unknown", "undecided", "unsafe", "safe"];

// The rows at which the keys n and p stop.
function stopsUnder(filter) {
  if (filter.row) return filter;
  if (page.ranking) return { row: () => true, noun: "example" };
  if (hasProofs) return { row: hasVerdict(...FINDINGS), noun: "finding" };
  return filters.changed ?? { row: (row) => filters.missed.row(row) || filters.costly.row(row), noun: "miss or cost" };
}

// The first item that has a row of the most telling kind.
function mostTelling(items, rowsOf) {
  const kinds = ["lost", "gained", "changed", "missed", "costly"].flatMap((name) => filters[name]?.row ?? []);
  const findings = hasProofs ? FINDINGS.map((verdict) => hasVerdict(verdict)) : [];
  for (const test of [...findings, ...kinds, (row) => lastSide(row)?.access.imm]) {
    const found = items.find((item) => rowsOf(item).some(test));
    if (found) return found;
  }
  return items[0];
}

const hasWords = (text, find) => find.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));

function isFound(view, find) {
  view.words ??= `${barOf(view)?.heading ?? ""} ${view.file} @${view.name} @"${view.name}" @${nameOf(view)} ${runOf(view)}`;
  return hasWords(view.words, find);
}

const listedViews = ({ filter, find }) => views.filter((view) => isFound(view, find) && keeps(filters[filter], view));
