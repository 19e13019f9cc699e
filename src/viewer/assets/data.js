// The page's data, and the kinds of access that a reader can ask for.

const [page, tables] = JSON.parse(document.getElementById("data").textContent);
const isComparison = page.sides.length > 1;
// A survey has one setting, and shows each example without its experiments and with them.
const hasTwoSides = isComparison || Boolean(page.ranking);
const sideNames = hasTwoSides ? ["before", "after"] : ["selected"];

// Each row is `[change, sides]`, and each side an index into `tables.shown`, or null.
const views = tables.functions;
const shownOn = (row) => row[1].map((index) => tables.shown[index]);
const lastShown = (row) => tables.shown[row[1].at(-1)];
const verdictOf = (row) => lastShown(row)?.proof?.verdict;
const hasProofs = tables.shown.some((shown) => shown.proof);

// A filter keeps the functions that have a row which passes `row`, or that themselves pass `view`.
const filters = {
  all: { view: () => true },
  ...(isComparison && {
    changed: { row: ([change]) => change !== null, noun: "change" },
    gained: { row: ([change]) => change === "gained", noun: "gain" },
    lost: { row: ([change]) => change === "lost", noun: "loss" },
  }),
  ...(hasProofs && {
    refuted: { row: (row) => verdictOf(row) === "refuted", noun: "refuted fold" },
    unproved: { row: (row) => ["unknown", "undecided"].includes(verdictOf(row)), noun: "open question" },
    safe: { row: (row) => verdictOf(row) === "safe", noun: "safe miss" },
  }),
  ...(!page.ranking && { missed: { row: (row) => Boolean(lastShown(row)?.is_missed), noun: "missed fold" } }),
  doubtful: { view: (view) => Boolean(view.notes) },
};
const keeps = (filter, view) => (filter.view ? filter.view(view) : view.rows.some(filter.row));

// The keys n and p stop at the filter's rows, or else at these.
const refutes = hasProofs && views.some((view) => keeps(filters.refuted, view));
const usualStop = page.ranking ? { row: () => true, noun: "example" } : refutes ? filters.refuted : filters.changed ?? filters.missed;

// The first item that has a row of the most telling kind.
function mostTelling(items, rowsOf) {
  const tests = ["refuted", "lost", "gained", "changed", "safe", "missed"].flatMap((name) => filters[name]?.row ?? []);
  for (const test of [...tests, (row) => tables.accesses[lastShown(row)?.access]?.imm]) {
    const found = items.find((item) => rowsOf(item).some(test));
    if (found) return found;
  }
  return items[0];
}

// What names a function in a link. Unlike its index, that holds when the page is made again.
const identity = (view) => ({ topic: view.topic ?? "", file: view.file, run: String(view.run ?? ""), function: view.name });

function fragment(members) {
  const given = Object.entries(members).filter(([, value]) => value !== "");
  return `#${new URLSearchParams(given).toString().replaceAll("%2F", "/")}`;
}
