
// The chosen function: its title, its costs and edits, and the list of its accesses.

const accesses = new List(byId("accesses"), (row, isPassing) => go({ row }, isPassing));

function showFunction(view, filter) {
  byId("name").textContent = view.demangled ?? `@${view.name}`;
  const checks = view.prefixes ? `[${view.prefixes.join(",")}]` : "";
  const symbol = view.demangled ? `@${view.name}` : "";
  byId("file").textContent = [barOf(view)?.heading, view.file, runOf(view), checks, symbol].filter(Boolean).join(" · ");
  byId("costs").replaceChildren(...costSummary(view));
  byId("previous").replaceChildren(element("kbd", "", "p"), " previous");
  byId("next").replaceChildren(element("kbd", "", "n"), ` next ${stopsUnder(filter).noun}`);
  byId("notes").textContent = (view.notes ?? []).map((note) => `note: ${note}`).join("\n");
  byId("accesses").hidden = !view.rows.length;
  const hasWord = view.cpus.length > 1 || hasProofs;
  accesses.fill({
    headings: ["#", "IR line", ...sideNames(view), "cost", ...(hasWord ? [""] : [])],
    items: keptRows(filter, view),
    cells(row) {
      const word = row.change ?? verdictOf(row) ?? "";
      const line = row.sides.findLast(Boolean).access.line ?? "";
      const sides = row.sides.map((shown) => sideCell(shown, row));
      const cost = costCell(row.sides.map((shown) => (shown?.cost === 0 ? "shared" : shown?.cost ?? 0)));
      return [element("td", "quiet", row.index), element("td", "", line), ...sides, cost, ...(hasWord ? [element("td", word, word)] : [])];
    },
  });
}

// The function's address instructions, and for each edit a link to the first access that it is for.
function costSummary(view) {
  const instructions = view.costs.map((side) => side.instructions);
  if (!instructions.some(Boolean)) return [];
  const costs = view.costs.at(-1);
  const links = (costs.edits ?? []).flatMap((edit) => {
    const row = view.rows.find((it) => lastSide(it) && editsFor(lastSide(it), costs).includes(edit));
    return row ? [Object.assign(element("a", "", `${edit.kind} of `, element("code", "", edit.pointer)), { href: linkTo({ ...state, row }) })] : [];
  });
  const total = element("b", "costly", `address instructions: ${fromTo(instructions)}`);
  return links.length ? [total, " · edits: ", ...joined(links, ", ")] : [total];
}

// What differs between the sides is marked.
function sideCell(shown, row) {
  if (!shown) return element("td", "quiet", "none");
  const { access } = shown;
  const part = (text, member) => element(row.sides.every((it) => !it || it.access[member] === access[member]) ? "span" : "mark", "", text);
  const { kind, bytes, space, origin, form, imm, reason } = access;
  const parts = [
    part(`${space === "private" && origin !== "ir" ? origin : space} ${kind}`, "kind"),
    part(count(bytes, "byte"), "bytes"),
    part(form, "form"),
    part(`offset:${imm}`, "imm"),
    element("span", "", reason),
  ];
  return element("td", imm ? "side" : "side quiet", ...joined(parts, " "));
}
