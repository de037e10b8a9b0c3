// The source and the bytecode of one frame's method.

const KEYWORDS = `abstract assert boolean break byte case catch char class continue default do double else enum extends
  final finally float for if implements import instanceof int interface long native new package private protected public
  record return short static super switch synchronized this throw throws transient try var void volatile while yield`;
const TOKENS = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[^]*?(?:\*\/|$))/.source,
    /(?<literal>"""[^]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\b(?:\d[\w.]*|null|true|false)\b)/.source,
    `(?<keyword>\\b(?:${KEYWORDS.split(/\s+/).join("|")})\\b)`,
  ].join("|"),
  "g",
);

/** Each line of a source, as its pieces: [text, the kind of token or undefined]. */
function colouredLines(lines) {
  const whole = lines.join("\n");
  const coloured = [[]];
  const add = (text, kind) =>
    text
      .split("\n")
      .forEach((piece, at) => (at ? coloured.push([[piece, kind]]) : coloured.at(-1).push([piece, kind])));
  let end = 0;
  for (const token of whole.matchAll(TOKENS)) {
    add(whole.slice(end, token.index));
    add(
      token[0],
      Object.keys(token.groups).find((kind) => token.groups[kind]),
    );
    end = token.index + token[0].length;
  }
  add(whole.slice(end));
  return coloured;
}

/** A long line may be folded before a dot or after a bracket, as well as at a space. */
const breakable = (text) => text.split(/(?=\.)|(?<=\()/).flatMap((piece, at) => (at ? [element("wbr"), piece] : piece));

function sourceRow([[start, kind], ...rest], index) {
  const indent = /^\s*/.exec(start)[0];
  const pieces = [[start.slice(indent.length), kind], ...rest].flatMap(([text, kind]) =>
    kind ? element(`span.${kind}`, text) : breakable(text),
  );
  return element(
    "div.line",
    element("span.number", index + 1),
    element("span.indent", indent),
    element("span.text", pieces),
  );
}

/** What the Code attribute has besides instructions. */
function limitsAndHandlers({ max_stack, max_locals, handlers }) {
  return [
    `max_stack ${max_stack}, max_locals ${max_locals}`,
    ...handlers.map(
      ({ start, end, handler, type }) =>
        `From ${start} up to ${end}, ${type ?? "any throwable"} is caught at ${handler}`,
    ),
  ];
}

function bytecodeRow({ offset, line, text }, earlier) {
  const [, mnemonic, rest] = /^(\S+)(.*)$/s.exec(text);
  const beginsLine = line !== null && line !== earlier?.line;
  const row = element(
    "div.line",
    element("span.number", offset),
    element("span.text", element("span.mnemonic", mnemonic), shortened(rest, 300)),
    beginsLine && element("span.aside", `line ${line}`),
  );
  return marked(row, { "begins-line": beginsLine });
}

class CodePanes {
  #coloured = [];
  #method = null;

  /** `goToNext` moves to the next step that a test accepts. */
  constructor(recording, goToNext) {
    const { methods } = recording.answer;
    this.recording = recording;
    this.source = new Listing(byId("source"), (row) =>
      goToNext(
        (step, index) =>
          methods[step.method].source === this.#method.source && step.line === row + 1 && recording.beginsLine[index],
      ),
    );
    this.bytecode = new Listing(byId("bytecode"), (row) =>
      goToNext((step) => methods[step.method] === this.#method && step.offset === this.#method.code[row].offset),
    );
    byId("source-panel").hidden = !recording.answer.sources.length;
  }

  /** The code of the running frame, or else of the `chosen` one. At the end, that of the last step. */
  show({ index, step }, chosen) {
    const { steps, earlierInFrame, answer } = this.recording;
    const current = chosen ?? step;
    const ran = chosen ? undefined : steps[step ? earlierInFrame[index] : index - 1];
    const place = current ?? ran;
    this.#method = answer.methods[place.method];
    this.#showSource(place, current, ran);
    this.#showBytecode(place, current, ran);
  }

  #showSource(place, current, ran) {
    const { source: number, file, title } = this.#method;
    const source = this.recording.answer.sources[number];
    fill(byId("source-name"), source?.name ?? file);
    if (!source) return this.source.showRemark(`The source of ${title} was not found.`);
    this.#coloured[number] ??= colouredLines(source.lines);
    this.source.show(this.#coloured[number], (place.line ?? 0) - 1, sourceRow, (_, row) => ({
      current: row + 1 === current?.line,
      ran: row + 1 === ran?.line,
    }));
  }

  #showBytecode(place, current, ran) {
    const { code, title } = this.#method;
    withTooltip(fill(byId("bytecode-name"), title), title);
    this.bytecode.show(
      code,
      code.findIndex((each) => each.offset === place.offset),
      (instruction, row) => bytecodeRow(instruction, code[row - 1]),
      ({ offset, line }) => ({
        current: offset === current?.offset,
        ran: offset === ran?.offset,
        "same-line": line !== null && line === current?.line,
      }),
      limitsAndHandlers(this.#method),
    );
  }
}
