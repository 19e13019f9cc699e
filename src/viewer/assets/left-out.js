
// The panel below the list of functions: errors, warnings, skipped input, and how many functions are not listed.

const leftOutLines = [...page.complaints, ...page.skipped.map((it) => it.text)];
const leftOutMatching = (find) => leftOutLines.filter((line) => hasWords(line, find));
const unlistedRemark = () => (page.unlisted ? ` (${page.unlisted})` : "");

function showLeftOut() {
  const { complaints, skipped, unlisted } = page;
  const errors = complaints.filter((line) => line.startsWith("error")).length;
  const parts = [
    errors && element("b", "lost", count(errors, "error")),
    complaints.length > errors && count(complaints.length - errors, "warning"),
    skipped.length && `${skipped.length} skipped`,
    unlisted,
  ].filter(Boolean);
  const [summary] = byId("left-out").children;
  summary.prepend(...joined(parts, " · "));
  summary.inert = !leftOutLines.length;
  Object.assign(byId("left-out"), { hidden: !parts.length, open: errors > 0 });
}

// Keeps the lines that a search finds, and opens the panel if they are all that it finds.
function searchLeftOut(find, hasOtherMatches) {
  const [panel, found] = [byId("left-out"), leftOutMatching(find)];
  byId("left-out-lines").replaceChildren();
  for (const line of found) byId("left-out-lines").append(element("p", "", line));
  byId("left-out-found").textContent = find && leftOutLines.length ? ` · ${found.length} found` : "";
  panel.open ||= Boolean(find) && found.length > 0 && !hasOtherMatches;
  panel.scrollTop = 0;
}
