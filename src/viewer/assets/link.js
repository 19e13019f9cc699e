
// A link is the reader's choice, written in the URL's fragment. It names things by what they are, and not by their
// rows, so it holds when the page is made again. Where the page has no exact match, the reader is told.

function linkTo({ filter = "all", find = "", view, row }) {
  const members = {
    show: filter === "all" ? "" : filter,
    find,
    ...(view && { topic: view.topic, file: view.file, run: view.run, function: view.name, access: row && keysOf(view)[row.index] }),
  };
  const given = Object.entries(members).filter(([, value]) => value);
  return `#${new URLSearchParams(given).toString().replaceAll("%2F", "/")}`;
}

// `LINE.BYTE.HASH`: an access is the one that moves a certain byte for a certain line of IR. Where one side has merged
// several accesses, the other side tells their rows apart.
function accessKey(row) {
  const narrowest = row.sides.filter(Boolean).reduce((a, b) => (a.access.bytes < b.access.bytes ? a : b));
  return `${lineOf(narrowest)}.${narrowest.portion[0]}.${fingerprint(narrowest)}`;
}

// The key of each row. Two processors may give the same byte to different rows, so a repeated key gets a number.
function keysOf(view) {
  const seen = new Map();
  return (view.keys ??= view.rows.map(accessKey).map((key) => {
    const repeats = seen.get(key) ?? 0;
    seen.set(key, repeats + 1);
    return repeats ? `${key}.${repeats}` : key;
  }));
}

const lineOf = (shown) => shown.access.line ?? 0;

// A hash, by FNV-1a, of what the access's line says and does. Stored links depend on it.
function fingerprint({ quoted, access: { kind, space }, portion: [, total] }) {
  const step = (hash, character) => Math.imul(hash ^ character.codePointAt(0), 0x01000193) >>> 0;
  return [...`${kind} ${space} ${total} ${quoted}`].reduce(step, 0x811c9dc5).toString(36);
}

// The choice that a link stands for, with a message if that may not be what its author saw. `isBroken` says that the
// page lacks the function or the access, and so should show no other in its place.
function readLink(fragment) {
  const link = new URLSearchParams(fragment.slice(1));
  const messages = [];
  const tell = (message) => void messages.push(message);
  const view = link.has("function") ? findView(link, tell) : undefined;
  const row = view && link.has("access") ? findRow(view, link.get("access"), tell) : undefined;
  const isBroken = link.has("function") && (!view || (link.has("access") && !row));

  let [filter, find] = [link.get("show") ?? "all", link.get("find") ?? ""];
  if (!Object.hasOwn(filters, filter)) {
    tell(`This page does not have the link's filter, “${filter}”.`);
    filter = "all";
  } else if (view && !(keeps(filters[filter], view) && (!row || keptRows(filters[filter], view).includes(row)))) {
    tell(`The link's filter, “${filter}”, is off, since on this page it would hide what the link names.`);
    filter = "all";
  }
  if (view && !isFound(view, find)) {
    tell(`The link's search, “${find}”, is cleared, since on this page it would hide what the link names.`);
    find = "";
  }
  return { filter, find, view, row, isBroken, message: messages.join("\n") };
}

function findView(link, tell) {
  const [name, file, run, topic] = ["function", "file", "run", "topic"].map((key) => link.get(key));
  let found = thoseNamed(views, name);
  if (!found.length) return tell(whyMissing(name));
  // Each further member narrows the choice as far as it can. A link that is typed by hand may have none.
  const narrow = (wanted, likeness, what) => {
    if (wanted === null) return;
    const best = found.reduce((most, view) => Math.max(most, likeness(view)), 0);
    found = found.filter((view) => likeness(view) === best);
    if (best < Infinity) tell(`The link names ${what}, where this page has no ${atName(found[0].name)}. This is the nearest match.`);
  };
  narrow(file, (view) => pathLikeness(view.file, file), `the file ${file}`);
  narrow(run, (view) => (String(view.run) === run ? Infinity : 0), `RUN line ${run}`);
  narrow(topic, (view) => (view.topic === topic ? Infinity : 0), `the survey's row ${topic}`);
  if (found.length > 1) tell(`The link fits ${found.length} entries of the list. This is the first.`);
  return found[0];
}

// Takes a name as `--function` does: a symbol, with its `@` and quotes or without, or else a demangled name.
function thoseNamed(items, wanted) {
  const plain = wanted.replace(/^@/, "").replace(/^"(.*)"$/s, "$1");
  // Demanglers differ in where they put spaces.
  const isPlain = (name) => name?.replaceAll(" ", "") === plain.replaceAll(" ", "");
  const tests = [
    ({ name }) => name === wanted,
    ({ name }) => name === plain,
    ({ demangled, bare }) => [demangled, bare, bare?.split("<")[0]].some(isPlain),
  ];
  return tests.map((test) => items.filter(test)).find((found) => found.length) ?? [];
}

const atName = (name) => (name.startsWith("@") ? name : `@${name}`);

function whyMissing(name) {
  const [skipped] = thoseNamed(page.skipped, name);
  if (skipped) return `The link names ${atName(name)}, which was ${skipped.text}`;
  return `This page has no function ${atName(name)}, which the link names.${unlistedRemark()}`;
}

// `Infinity` for two spellings of one path, and otherwise the number of parts that they share at their ends.
function pathLikeness(...paths) {
  const [a, b] = paths.map((path) => path.split(/[/\\]/).filter((part) => part && part !== ".").reverse());
  if (a.join("/") === b.join("/")) return Infinity;
  const differing = a.findIndex((part, at) => part !== b[at]);
  return differing < 0 ? a.length : differing;
}

function findRow(view, key, tell) {
  // Pages of earlier releases wrote the number of a row.
  if (/^\d+$/.test(key) && view.rows[key]) {
    tell(`The link names only row ${key}, which may be another access if the page was made with other settings.`);
    return view.rows[key];
  }
  const exact = view.rows[keysOf(view).indexOf(key)];
  if (exact) return exact;

  const [line, byte, hash] = key.split(".");
  const holdsTheByte = (shown) => {
    const [start] = shown.portion;
    return start <= Number(byte) && Number(byte) < start + shown.access.bytes && fingerprint(shown) === hash;
  };
  const found = view.rows.flatMap((row) => row.sides.filter((it) => it && holdsTheByte(it)).map((it) => ({ row, line: lineOf(it) })));
  const unmoved = found.find((it) => it.line === Number(line));
  if (unmoved) return unmoved.row;
  if (new Set(found.map((it) => it.line)).size !== 1) return tell(`This page has no such access in ${atName(view.name)} as the link names.`);
  tell(`The link names IR line ${line}. On this page that instruction is at IR line ${found[0].line}.`);
  return found[0].row;
}
