
// Text from the input enters the page only as text nodes, or in a card, where it is escaped already.

const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const titled = (made, title) => Object.assign(made, { title });
const joined = (parts, separator) => parts.flatMap((part, at) => (at ? [separator, part] : [part]));
// `3→5`, or `3` if the sides agree.
const fromTo = (numbers) => [...new Set(numbers)].join("→");
// Sets in monospace what a sentence has between backticks.
const withCode = (sentence) => sentence.split("`").map((part, at) => (at % 2 ? element("code", "", part) : part));

const nameOf = (view) => view.demangled ?? view.name;
const runOf = (view) => (view.run ? `RUN line ${view.run} ${view.flags ?? ""}`.trim() : "");
const placeOf = (at) => `${at.file}:${at.line}${at.column ? `:${at.column}` : ""}`;
const inlinedPlaceOf = (at) => [at, ...(at.inlined_at ?? [])].map(placeOf).join(", inlined at ");

// What all the paths start with, up to a separator.
function sharedFolder(paths) {
  let folder = (paths[0] ?? "").replace(/[^/\\]*$/, "");
  while (!paths.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/\\]*.$/, "");
  return folder;
}

// Lets a line break between the words of a name.
const breakable = (name) => name.split(/(?<=[_.:,<(…])/).flatMap((word) => [word, element("wbr", "")]);

// Shortens a name toward `room` characters, but keeps each place at which it parts from one of `others`.
function abridged(text, others, room) {
  const [BEFORE, AFTER, SHORTEST_GAP] = [12, 8, 4];
  if (text.length <= room) return text;
  const places = new Set([0, text.length]);
  for (const other of others) {
    let at = 0;
    while (at < text.length && text[at] === other[at]) at++;
    places.add(at);
  }
  const gaps = [];
  let keptUpTo = 0;
  for (const at of [...places].sort((a, b) => a - b)) {
    const wordStart = at - text.slice(Math.max(0, at - BEFORE), at).match(/[a-z\d]*$/i)[0].length;
    if (wordStart - keptUpTo >= SHORTEST_GAP) gaps.push({ start: keptUpTo, end: wordStart });
    keptUpTo = at + AFTER;
  }
  let excess = text.length - room;
  const cuts = [];
  for (const { start, end } of gaps.sort((a, b) => b.end - b.start - (a.end - a.start))) {
    if (excess <= 0) break;
    const length = Math.min(end - start, Math.max(excess + 1, SHORTEST_GAP));
    cuts.push([end - length, end]);
    excess -= length - 1;
  }
  return cuts.sort((a, b) => b[0] - a[0]).reduce((rest, [start, end]) => `${rest.slice(0, start)}…${rest.slice(end)}`, text);
}
