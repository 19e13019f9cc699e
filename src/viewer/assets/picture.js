
// The picture of an address: a column of cards, and the edges between them.

const BITS_IN_A_LINE = 32;
const BIT_CLASSES = { 0: "bit-zero", 1: "bit-one", "?": "bit-unknown" };

function picture({ cards, layout }) {
  const drawn = element("div", "picture", ...cards.map((index, row) => card(tables.cards[index], row, layout)), ...layout.edges.map(edge));
  return [drawn, layout.is_cut ? element("p", "quiet", "More distant operands are not drawn.") : ""];
}

function card({ place, text, bits }, row, layout) {
  const marks = [...layout.marks, [layout.access, "the access"]].filter(([at]) => at === row).map(([, label]) => label);
  const startsBackEdge = layout.edges.some(([from, , link]) => from === row && link === "back");
  const head = element("p", "head", Object.assign(element("span", "place"), { innerHTML: place }));
  head.append(startsBackEdge ? element("b", "back", "back edge") : "", element("b", "tag", marks.join(" · ")));
  const made = element("div", "card", head, Object.assign(element("code", ""), { innerHTML: text }));
  made.classList.toggle("marked", marks.length > 0);
  made.classList.toggle("loses", marks.includes("lost here"));
  made.classList.toggle("asked", marks.includes("sign asked"));
  made.style.gridRow = row + 1;
  if (bits && row !== layout.access) {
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
