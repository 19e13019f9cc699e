"use strict";
// Text from the input enters the page only as `textContent`, or escaped inside a picture's fragments.

const page = JSON.parse(document.getElementById("data").textContent);
const isComparison = page.labels.length > 0;
const sides = isComparison ? ["before", "after"] : ["selected"];
const ROWS_AT_ONCE = 200;

const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;

function element(tag, textContent = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent, className });
}

// Fills `box` with a table whose rows are made as they scroll into view, and chosen by click or arrow key.
function list(box, { headings, items, cells, group = () => "", choose, first = 0 }) {
  const table = element("table");
  table.createTHead().insertRow().append(...headings.map((heading) => element("th", heading)));
  const body = table.createTBody();
  const rows = [];
  let chosen = first;

  function growTo(length) {
    for (let index = rows.length; index < Math.min(length, items.length); index++) {
      const title = group(items[index]);
      if (title !== (index ? group(items[index - 1]) : "")) {
        const heading = Object.assign(element("td", title), { colSpan: headings.length, title });
        body.appendChild(element("tr")).append(heading);
      }
      const row = body.appendChild(element("tr"));
      row.append(...cells(items[index], index).map(([text, className]) => element("td", text, className)));
      row.ariaSelected = "false";
      row.onclick = () => select(index);
      rows.push(row);
    }
  }

  function select(index) {
    growTo(index + ROWS_AT_ONCE);
    if (!rows[index]) return;
    rows[chosen].ariaSelected = "false";
    rows[index].ariaSelected = "true";
    rows[index].scrollIntoView({ block: "nearest" });
    chosen = index;
    choose(items[index]);
  }

  box.replaceChildren(table);
  box.scrollTop = 0;
  box.onscroll = () => {
    if (box.scrollTop + 3 * box.clientHeight > box.scrollHeight) growTo(rows.length + ROWS_AT_ONCE);
  };
  box.onkeydown = (event) => {
    const target = { ArrowUp: chosen - 1, ArrowDown: chosen + 1, Home: 0, End: items.length - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    select(target);
  };
  select(first);
}

const isFolded = (shown) => Boolean(shown?.imm);
const change = (row) => (row[0]?.regrouped ? 0 : isFolded(row.at(-1)) - isFolded(row[0]));
const run = ({ file, run, flags = "" }) => (run ? `${file}:${run} ${flags}`.trim() : file);

function showAccess(view, row) {
  const { line, source } = row.findLast(Boolean);
  const place = source ? `${source.file}:${source.line}:${source.column}, ` : "";
  byId("source").textContent = place + (line ? `line ${line}: ${view.lines[line]}` : "");
  byId("pictures").replaceChildren(...row.map((shown, side) => {
    const section = element("section");
    if (isComparison) section.appendChild(element("h3", sides[side])).append(element("code", page.labels[side]));
    if (shown) section.insertAdjacentHTML("beforeend", shown.picture.map((index) => view.fragments[index]).join(""));
    else section.append(element("p", "This setting has no such access."));
    return section;
  }));
}

function accessCells(row, index) {
  const { line, kind, bytes, origin, space = "private" } = row.findLast(Boolean);
  const outcome = (shown) => (shown ? [`offset:${shown.imm} ${shown.reason}`, shown.imm ? "" : "quiet"] : ["none", "quiet"]);
  const verdict = [["lost", "bad"], [row[0]?.regrouped ?? ""], ["gained", "good"]][change(row) + 1];
  const what = [`${kind} ${count(bytes, "byte")}, ${space === "private" ? origin : space}`];
  return [[index, "quiet"], [line ?? ""], what, ...row.map(outcome), ...(isComparison ? [verdict] : [])];
}

// The first item that passes the earliest test that any passes.
function mostTelling(items, tests) {
  return tests.map((test) => items.findIndex(test)).find((index) => index >= 0) ?? 0;
}

function showFunction(view) {
  byId("name").textContent = view.demangled ?? `@${view.name}`;
  byId("notes").textContent = view.notes.map((note) => `note: ${note}`).join("\n");
  list(byId("accesses"), {
    headings: ["#", "line", "access", ...sides, ...(isComparison ? [""] : [])],
    items: view.rows,
    cells: accessCells,
    choose: (row) => showAccess(view, row),
    first: mostTelling(view.rows, [
      (row) => change(row) < 0,
      (row) => change(row) > 0,
      ([shown]) => shown?.reason === "base-may-be-negative",
      ([shown]) => isFolded(shown),
    ]),
  });
}

function functionCells({ name, demangled, counts }) {
  const tone = counts.lost ? "bad" : counts.gained ? "good" : "";
  const folded = isComparison ? [[counts.folded_before], [counts.folded_after, tone]] : [[counts.folded_after]];
  return [[demangled ?? name], [counts.accesses_after, "quiet"], ...folded];
}

const views = page.functions.filter((view) => view.rows.length);

function showFunctions() {
  const wanted = byId("filter").value.toLowerCase();
  const items = views.filter((view) => `${view.file} ${view.name} ${view.demangled ?? ""}`.toLowerCase().includes(wanted));
  for (const id of ["notes", "source", "pictures"]) byId(id).replaceChildren();
  byId("name").textContent = views.length ? "No function matches the filter." : "No function has a private access.";
  byId("accesses").hidden = !items.length;
  list(byId("functions"), {
    headings: ["function", "accesses", ...(isComparison ? sides : ["folded"])],
    items,
    cells: functionCells,
    group: run,
    choose: showFunction,
    first: mostTelling(items, [(view) => view.counts.lost, (view) => view.counts.gained]),
  });
}

const { accesses_after: accesses, folded_before: before, folded_after: after, gained, lost } = page.totals;
byId("totals").textContent = `${count(accesses, "access")} in ${count(views.length, "function")} · `
  + (isComparison ? `${before} → ${after} folded · ${gained} gained · ${lost} lost` : `${after} folded`);
const unlisted = page.functions.length - views.length;
byId("left-out").textContent = [
  ...(unlisted ? [`Not listed: ${count(unlisted, "function")} with no private access.`] : []),
  ...page.skipped.map((it) => `Skipped: ${run(it)}${it.name && ` @${it.name}`}: ${it.why}`),
].join("\n");
byId("filter").oninput = showFunctions;
showFunctions();
