// What the program has written so far.

const MOST_LINES = 4; // that are in sight
const MOST_OUTPUT = 20000; // characters that are in the document: the latest ones

class OutputPane {
  #shown = null;

  constructor(recording) {
    this.pieces = [];
    this.counts = recording.positions.map(({ output = [] }) => {
      for (const piece of output) this.pieces.push(piece);
      return this.pieces.length;
    });
    const lines = this.pieces
      .map(([, text]) => text)
      .join("")
      .trimEnd()
      .split("\n");
    byId("output").style.setProperty(
      "--lines",
      Math.min(
        MOST_LINES,
        lines.reduce((sum, line) => sum + 1 + (line.length >> 6), 0),
      ),
    );
  }

  show({ index, since }) {
    const [count, old] = [this.counts[index], this.counts[since] ?? 0];
    if (this.#shown === `${count} ${old}`) return;
    this.#shown = `${count} ${old}`;
    const runs = []; // the latest first, each as long as the stream and the freshness stay the same
    let room = MOST_OUTPUT;
    for (let at = count - 1; at >= 0 && room > 0; at--) {
      const [stream, text] = this.pieces[at];
      const classes = { stderr: stream === "stderr", fresh: at >= old };
      if (!isSame(runs.at(-1)?.classes, classes)) runs.push({ classes, text: "" });
      runs.at(-1).text = text.slice(-room) + runs.at(-1).text;
      room -= text.length;
    }
    const spans = runs.reverse().map(({ classes, text }) => marked(element("span", text), classes));
    const remark = count === 0 ? "Nothing so far." : room < 0 && "Earlier output is at earlier steps.";
    const pane = fill(byId("output"), remark && element("p.remark", remark), spans);
    pane.scrollTop = pane.scrollHeight;
  }
}
