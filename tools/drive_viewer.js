// Uses the page that .ci/checks/viewer.sh appends this to, and leaves the verdict in its title.
{
  let passed = 0;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const press = (id, key) => document.getElementById(id).dispatchEvent(new KeyboardEvent("keydown", { key }));
  const functionRows = () => all("#functions tr[aria-selected]");
  const filter = (value) => Object.assign(all("#filter")[0], { value }).dispatchEvent(new Event("input"));

  function expect(what, actual, expected) {
    const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
    if (got !== wanted) throw new Error(`${what}: ${got} is not ${wanted}`);
    passed++;
  }

  try {
    expect("totals", texts("#totals")[0].includes("1 → 1088 folded · 1087 gained · 0 lost"), true);
    expect("functions with accesses", functionRows().length, 5);
    expect("opens on the first gain", texts(".verdict"), [
      "mubuf offset:0 · base-may-be-negative",
      "mubuf offset:4 · base-non-negative",
    ]);
    expect("one mark, before", all("#pictures section").map((side) => side.querySelectorAll(".card.lost").length), [1, 0]);
    expect("the mark", all(".tag.lost")[0].nextElementSibling.textContent.includes("= CopyFromReg"), true);
    expect("known zeros have colour", getComputedStyle(all(".zero")[0]).stroke, "rgb(142, 197, 252)");
    expect("side by side", new Set(all("svg").map((svg) => svg.getBoundingClientRect().top)).size, 1);

    press("accesses", "ArrowDown");
    expect("next access", texts(".verdict.folded"), ["mubuf offset:8 · base-non-negative"]);

    functionRows()[3].click();
    expect("a long list is made in parts", all("#accesses tr").length < 300, true);
    press("accesses", "End");
    expect("last of 1,100", texts("#accesses [aria-selected=true] td").slice(-2), ["offset:0 offset-out-of-range", ""]);

    filter("IMG");
    expect("a name stays text", texts("#name"), ["@<\/script><img src=x>"]);
    expect("a line stays text", texts("#source")[0].endsWith("; <img src=z>"), true);
    expect("no markup from the input", all("img").length, 0);
    filter("no such name");
    expect("an empty filter result", [functionRows().length, all("svg").length], [0, 0]);
    document.title = `passed ${passed} checks`;
  } catch (error) {
    document.title = `failed: ${error.message}`;
  }
}
