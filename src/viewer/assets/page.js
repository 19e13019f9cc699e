
// What the reader has chosen. All of it is in the URL's fragment, so that a link, a reload and Back restore it.

// The filter's name, the search, a view and one of its rows. A survey's ranking has no view.
let state = {};
// Whether the newest entry of the history is a search that the reader is still typing.
let isTyping = false;

function go(changes, replacesEntry = false) {
  show(completed({ ...state, message: "", ...changes }));
  const link = linkTo(functions.items.length ? state : { ...state, view: undefined });
  if (link !== location.hash) history[replacesEntry ? "replaceState" : "pushState"](null, "", link);
  isTyping = "find" in changes;
}

function followLink() {
  const { isBroken, ...choice } = readLink(location.hash);
  show(isBroken ? choice : completed(choice));
  // In a narrow window the list would push the message out of sight.
  if (choice.message) byId("main").scrollIntoView();
  isTyping = false;
}

// Keeps as much of a choice as its filter and its search let through, and chooses the rest.
function completed(choice) {
  const listed = listedViews(choice);
  // While nothing matches, the choice is kept for when the filter is cleared.
  if (!listed.length || (page.ranking && !choice.view)) return choice;
  const filter = filters[choice.filter];
  const view = listed.includes(choice.view) ? choice.view : mostTelling(listed, (it) => keptRows(filter, it));
  const rows = keptRows(filter, view);
  return { ...choice, view, row: rows.includes(choice.row) ? choice.row : mostTelling(rows, (row) => [row]) };
}

// Draws what has changed.
function show(choice) {
  const old = state;
  state = choice;
  const isRefiltered = old.filter !== state.filter || old.find !== state.find;
  if (isRefiltered) showFunctions(state);
  const isEmpty = !functions.items.length;
  if (old.find !== state.find) searchLeftOut(state.find, !isEmpty);
  const view = isEmpty ? undefined : state.view;
  byId("message").textContent = state.message || (isEmpty ? whyEmpty() : "");
  byId("ranking").hidden = !page.ranking || Boolean(view);
  byId("function").hidden = !view;
  document.title = view ? `@${view.name} · bitdag` : "bitdag";
  functions.mark(view);
  if (!view) return;
  if (isRefiltered || view !== old.view) showFunction(view, filters[state.filter]);
  accesses.mark(state.row);
  showAccess(view, state.row);
  if (state.row !== old.row || view !== old.view) scrollToVerdict();
}

function whyEmpty() {
  const { length } = state.find ? leftOutMatching(state.find) : [];
  if (length) return `No listed function matches, but the search finds ${count(length, "line")} of errors and skipped input, below the list.`;
  if (views.length) return `No function matches the filter.${unlistedRemark()}`;
  return page.ranking ? "" : "No function is listed.";
}

// A wide window scrolls the pane, and a narrow one the whole page.
function scrollToVerdict() {
  byId("detail").scrollTop = 0;
  if (byId("detail").getBoundingClientRect().top < 0) byId("main").scrollIntoView();
}

showHeader();
showLeftOut();
if (page.ranking) showRanking(page.ranking);
for (const value of Object.keys(filters)) {
  const button = element("button", "", `${value} `, element("b", ""));
  byId("filters").append(Object.assign(button, { value, onclick: () => go({ filter: value }) }));
}
// Back returns to what was shown before a search, and not through each letter.
byId("find").oninput = ({ target }) => go({ find: target.value }, isTyping);
byId("find").onblur = () => void (isTyping = false);
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
document.onkeydown = (event) => {
  if (!(event.ctrlKey || event.altKey || event.metaKey) && press(event)) event.preventDefault();
};
window.onpopstate = followLink;
followLink();
byId("functions").focus({ preventScroll: true });
