
// The chosen access: its line, and on each side its verdict, what `prove` and `explain` say of it, and its picture.

function showAccess(view, row) {
  const sides = row?.sides ?? [];
  const quote = ({ access: { line, source }, quoted }) => [line && `IR line ${line}: ${quoted}`, source && `at ${inlinedPlaceOf(source)}`];
  byId("source").textContent = [...new Set(sides.filter(Boolean).flatMap(quote))].filter(Boolean).join("\n");
  byId("legend").hidden = !row;
  const isSame = sides.length > 1 && sides[0] === sides[1];
  const sections = isSame
    ? [sideSection(sides[1], view.costs[1], "the same before and after")]
    : sides.map((shown, side) => sideSection(shown, view.costs[side], ...(sides.length > 1 ? sideHeading(view, side) : [])));
  byId("pictures").replaceChildren(...sections);
}

function sideHeading(view, side) {
  const flags = page.ranking ? ["", `--with ${barOf(view).with}`][side] : page.sides[side].label;
  return [sideNames(view)[side], element("code", "", `${view.cpus[side]} ${flags}`.trim())];
}

function sideSection(shown, costs, ...heading) {
  const title = element("h3", "", ...heading);
  if (!shown) return element("section", "", title, element("p", "quiet", "This setting has no such access."));
  const { access, standing } = shown;
  const verdict = `${access.form} offset:${access.imm} · ${access.reason}${access.with ? ` · --with ${access.with}` : ""}`;
  const lines = [
    ...labelled("result", element("dd", `verdict ${standing}`, verdict)),
    ...proofLines(shown.proof),
    ...causeLines(shown.cause),
    ...editsFor(shown, costs).flatMap(editLines),
  ];
  return element("section", "", title, element("dl", "", ...lines), ...picture(shown));
}

const labelled = (label, description) => [element("dt", "", label), description];

function causeLines(cause) {
  return cause.flatMap(([label, text, font], at) => {
    const description = element("dd", `${label} ${font}`, ...(font === "prose" ? withCode(text) : [text]));
    return labelled(label === cause[at - 1]?.[0] ? "" : label, description);
  });
}

function editLines({ kind, instructions, change, example, holds_if, sources = [] }) {
  const aim = element("b", "", `${kind}, for ${count(instructions, "address instruction")} of this function.`);
  const lines = [
    element("p", "", aim, " ", ...withCode(change)),
    example ? element("p", "code", example) : "",
    element("p", "", ...withCode(`Only if ${holds_if}.`)),
    sources.length ? element("p", "quiet", `At ${sources.map(placeOf).join(", ")}.`) : "",
  ];
  return labelled("edit", element("dd", "edit", ...lines));
}

function proofLines(proof) {
  if (!proof) return [];
  const { verdict, offset, why, counterexample } = proof;
  const said = element("dd", "proof", element("b", verdict, verdict), ` with offset:${offset}${why ? `; ${why}` : ""}`);
  if (counterexample) said.append(counterexampleBox(counterexample));
  return labelled("proof", said);
}

// A table, so that a value stays beside its node when the node's text wraps.
function counterexampleBox({ kind, line, source, why, inputs, path, steps }) {
  const binding = ({ name, value }) => element("tr", "", element("td", "", name), element("td", "value", value));
  const others = { name: `every ${inputs.length ? "other " : ""}input`, value: "0" };
  const fault = `${kind}${line ? ` at IR line ${line}` : ""}${source ? `, at ${inlinedPlaceOf(source)}` : ""}`;
  return element(
    "div",
    "run",
    element("p", "", element("b", "", fault), `: ${why}`),
    path.length > 1 ? element("p", "path", `path: %${path.join(", %")}`) : "",
    element("table", "", element("tbody", "", ...[...inputs, others].map(binding)), element("tbody", "", ...steps.map(binding))),
  );
}
