// The page's data.

const [page, tables] = JSON.parse(document.getElementById("data").textContent);
const isComparison = page.sides.length > 1;
const hasProofs = tables.proofs.length > 0;

// What is shown of one access on one side. The page stores its parts in tables.
const shownAccesses = tables.shown.map((shown) => ({
  ...shown,
  access: tables.accesses[shown.access],
  quoted: tables.lines[shown.line] ?? "",
  cause: tables.causes[shown.cause],
  layout: tables.layouts[shown.layout],
  proof: tables.proofs[shown.proof],
}));

// A view is one function. Each of its rows has the same access on each side, or `undefined` where a side lacks it.
const views = tables.functions.map((view) => ({
  ...view,
  rows: view.rows.map(([change, sides], index) => ({ index, change, sides: sides.map((side) => shownAccesses[side]) })),
}));

const lastSide = (row) => row.sides.at(-1);
const verdictOf = (row) => lastSide(row)?.proof?.verdict;
const barOf = (view) => page.ranking?.bars.find((bar) => bar.topic === view.topic);
// A survey has one setting, but shows an experiment's example without it and with it.
const sideNames = (view) => (view.cpus.length > 1 ? ["before", "after"] : ["selected"]);
const editsFor = ({ access, cost }, { edits = [] }) => edits.filter((edit) => cost !== undefined && edit.lines.includes(access.line));
