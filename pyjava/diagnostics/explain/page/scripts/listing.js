// A pane of numbered rows. Of a long listing, only the part around the current row is in the document.

const ROWS_IN_A_PART = 150;

class Listing {
  #items = null;
  #start = 0;
  #rows = [];

  /** `onPick` is given the index of a row that is clicked. */
  constructor(pane, onPick) {
    this.pane = pane;
    pane.addEventListener("click", ({ target }) => {
      const position = this.#rows.indexOf(target.closest(".line"));
      if (position >= 0 && getSelection().isCollapsed) onPick(this.#start + position);
    });
  }

  /** `rowOf(item, index)` makes a row, and `marksOf(item, index)` gives its classes just now. `remarks` follow the rows. */
  show(items, current, rowOf, marksOf, remarks = []) {
    const isLong = items.length > 3 * ROWS_IN_A_PART;
    const start = isLong ? Math.max(0, Math.floor(current / ROWS_IN_A_PART) - 1) * ROWS_IN_A_PART : 0;
    if (items !== this.#items || start !== this.#start) this.#build(items, start, rowOf, remarks);
    this.#rows.forEach((row, position) => {
      marked(row, marksOf(items[start + position], start + position));
      row.ariaCurrent = start + position === current ? "step" : null;
    });
    reveal(this.pane, this.#rows[current - start], this.pane.clientHeight / 3);
  }

  showRemark(text) {
    [this.#items, this.#rows] = [null, []];
    fill(this.pane, element("p.remark", text));
  }

  #build(items, start, rowOf, remarks) {
    [this.#items, this.#start] = [items, start];
    this.#rows = items.slice(start, start + 3 * ROWS_IN_A_PART).map((item, at) => rowOf(item, start + at));
    const omitted = (count) => count > 0 && element("p.remark", `${counted(count, "more line")}`);
    const after = [
      omitted(items.length - start - this.#rows.length),
      ...remarks.map((text) => element("p.remark", text)),
    ];
    fill(this.pane, omitted(start), this.#rows, after);
    this.pane.style.setProperty("--digits", `${this.#rows.at(-1)?.firstChild.textContent.length}ch`);
  }
}
