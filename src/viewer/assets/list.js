
// A table with one chosen row. Only the rows near it are made, and more as they scroll into view.
class List {
  static ROWS_AT_ONCE = 100;

  // `choose` gets an item, and whether a held key is passing over it.
  constructor(box, choose) {
    Object.assign(this, { box, choose, items: [], rows: new Map() });
    box.onscroll = () => {
      if (box.scrollTop < box.clientHeight) this.growUp();
      if (box.scrollTop + 2 * box.clientHeight > box.scrollHeight) this.growDown();
    };
  }

  // `cells` gives an item's cells, and `heading` what stands above it, given the item before.
  fill({ headings, items, cells, heading = () => null }) {
    const table = element("table", "", element("thead", "", element("tr", "", ...headings.map((it) => element("th", "", it)))));
    Object.assign(this, { items, cells, heading, columns: headings.length, body: table.createTBody(), chosen: -1 });
    this.box.replaceChildren(table);
    this.startAt(0);
  }

  startAt(index) {
    this.body.replaceChildren();
    this.rows.clear();
    this.start = this.end = index;
    this.growDown();
    this.growUp();
  }

  growDown() {
    const end = Math.min(this.items.length, this.end + List.ROWS_AT_ONCE);
    this.body.append(...this.make(this.end, end));
    this.end = end;
  }

  growUp() {
    if (this.start === 0) return;
    const [start, below] = [Math.max(0, this.start - List.ROWS_AT_ONCE), this.box.scrollHeight - this.box.scrollTop];
    this.body.prepend(...this.make(start, this.start));
    this.start = start;
    this.box.scrollTop = this.box.scrollHeight - below;
  }

  make(start, end) {
    return this.items.slice(start, end).flatMap((item, offset) => {
      const row = element("tr", "", ...this.cells(item));
      row.ariaSelected = "false";
      row.onclick = () => this.choose(item, false);
      this.rows.set(start + offset, row);
      const heading = this.heading(item, this.items[start + offset - 1]);
      return heading ? [element("tr", "", Object.assign(heading, { colSpan: this.columns })), row] : [row];
    });
  }

  // Marks an item, or none, and scrolls the list alone to it.
  mark(item) {
    this.rows.get(this.chosen)?.setAttribute("aria-selected", "false");
    this.chosen = this.items.indexOf(item);
    if (this.chosen < 0) return;
    if (!this.rows.has(this.chosen)) this.startAt(this.chosen);
    const row = this.rows.get(this.chosen);
    row.ariaSelected = "true";
    const top = row.offsetTop - this.body.offsetTop - (row.previousSibling?.offsetHeight ?? 0);
    const bottom = row.offsetTop + row.offsetHeight - this.box.clientHeight;
    this.box.scrollTop = Math.max(bottom, Math.min(top, this.box.scrollTop));
  }

  // Says whether the key is one of the list's.
  press({ key, repeat }) {
    const PAGE = 10;
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -PAGE, PageDown: PAGE, Home: -Infinity, End: Infinity }[key];
    const item = this.items[Math.max(0, Math.min(this.items.length - 1, this.chosen + step))];
    if (item) this.choose(item, repeat);
    return step !== undefined;
  }
}
