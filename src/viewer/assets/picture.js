
// One side of the chosen access: what `explain` and `prove` say of it, and the picture of its address.

const BITS_IN_A_LINE = 32;
const BIT_CLASSES = { 0: "zero", 1: "one", "?": "unknown" };

function sideOf(shown, heading) {
  if (!shown) return element("section", "", heading, element("p", "quiet", "This setting has no such access."));
  const layout = tables.layouts[shown.layout];
  const cards = shown.cards.map((index, row) => card(tables.cards[index], row, layout, tables.accesses[shown.access]));
  const lines = tables.causes[shown.cause].flatMap(([label, text], at, all) => [
    element("dt", "", label === all[at - 1]?.[0] ? "" : label),
    element("dd", label, text),
  ]);
  return element(
    "section",
    "",
    heading,
    element("dl", "", ...lines, ...proofLines(shown.proof)),
    element("div", "picture", ...cards, ...layout.edges.map(edge)),
    layout.is_cut ? element("p", "quiet", "More distant operands are not drawn.") : "",
  );
}

function proofLines(proof) {
  if (!proof) return [];
  const { verdict, offset, why, counterexample } = proof;
  const said = element("dd", "proof", element("b", verdict, verdict), ` with offset:${offset}${why ? `; ${why}` : ""}`);
  if (counterexample) said.append(element("pre", "", counterexample));
  return [element("dt", "", "proof"), said];
}

function card({ place, text, bits }, row, layout, access) {
  const marks = layout.marks.filter(([at]) => at === row).map(([, label]) => label);
  const startsBackEdge = layout.edges.some(([from, , link]) => from === row && link === "back");
  const head = element("p", "head", Object.assign(element("span", "place"), { innerHTML: place }));
  head.append(startsBackEdge ? element("b", "back", "back edge") : "", element("b", "tag", marks.join(" · ")));
  const made = element("div", "card", head, Object.assign(element("code", ""), { innerHTML: text }));
  made.classList.toggle("marked", marks.length > 0);
  made.classList.toggle("loses", marks.includes("lost here"));
  made.classList.toggle("asked", marks.includes("sign asked"));
  made.style.gridRow = row + 1;
  if (row === layout.access) {
    const experiments = access.with ? ` · --with ${access.with}` : "";
    const verdict = `${access.form} offset:${access.imm} · ${access.reason}${experiments}`;
    made.append(element("p", access.imm ? "verdict folded" : "verdict", verdict));
  } else if (bits) {
    made.append(element("p", "facts", ...cells(bits[0]), element("span", "signs", count(bits[1], "sign bit"))));
  }
  return made;
}

function cells(known) {
  const lines = known.match(new RegExp(`.{1,${BITS_IN_A_LINE}}`, "g"));
  const run = (bits) => element("b", BIT_CLASSES[bits[0]], bits);
  return lines.map((line) => element("span", "bits", ...line.match(/0+|1+|\?+/g).map(run)));
}

// An edge to the next card goes straight down, and any other through the margin, farther out the longer it is.
function edge([from, to, link]) {
  const isStraight = from + 1 === to && link !== "far";
  const made = element("div", `edge ${link} ${isStraight ? "straight" : from < to ? "down" : "up"}`);
  made.style.gridRow = `${Math.min(from, to) + 1} / ${Math.max(from, to) + 1}`;
  made.style.setProperty("--span", Math.abs(to - from));
  return made;
}
