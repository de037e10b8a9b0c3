// What just ran and what it caused, and what runs next.

const MOST_EVENTS = 60;
const UNREMARKABLE = ["call", "return", "library"]; // kinds of event that are not announced

function showNarration(moment) {
  fill(byId("just-ran"), justRan(moment)).scrollTop = 0;
  fill(byId("events"), eventItems(moment)).scrollTop = 0;
  fill(byId("next"), moment.step ? next(moment) : ending(moment.recording.answer.end)).scrollTop = 0;
}

function headline(label, text) {
  return element("p", element("span.label", label), " ", text && element("code", shortened(text, 120)));
}

function labelWithThread(label, recording, index) {
  if (!recording.hasThreads) return label;
  return `${label} in ${shortened(recording.states[index].threads[recording.steps[index].thread].name, 24)}`;
}

function justRan({ recording, index, since, step }) {
  if (index === 0)
    return [headline("Start"), element("p.sentence", "Press \u2192 for an instruction, or \u2193 for a line.")];
  const last = recording.steps[index - 1];
  if (since < index - 1) {
    const texts = recording.steps.slice(since, index).map((_, at) => recording.instructionOf(since + at).opcode.name);
    const title = recording.answer.methods[last.method].title;
    return [
      headline(labelWithThread("Just ran", recording, index - 1), `line ${last.line} of ${title}`),
      element("p.sentence", `${counted(texts.length, "instruction")}: ${shortened(texts.join(", "), 200)}`),
    ];
  }
  const { text, opcode } = recording.instructionOf(index - 1);
  // It may wait for an initialiser that it set off, or for another thread.
  const mayBeUnfinished =
    step && (step.thread !== last.thread || (step.depth > last.depth && opcode.family !== "invoke"));
  const label = hasEvent(last.events, "throw") ? "Threw" : mayBeUnfinished ? "Began" : "Just ran";
  return [
    headline(labelWithThread(label, recording, index - 1), text),
    element("p.sentence", sentenceFor(recording, index - 1), label === "Just ran" && outcome(recording, index)),
  ];
}

/** What came of the step before `index`, where the diagram does not show it. */
function outcome(recording, index) {
  if (recording.earlierInFrame[index] !== index - 1) return null;
  const { opcode, targets } = recording.instructionOf(index - 1);
  const { offset } = recording.steps[index];
  if (opcode.family === "branch") return element("b", offset === targets[0] ? " It jumped." : " It did not jump.");
  if (opcode.family === "switch") return element("b", ` It jumped to ${offset}.`);
  return opcode.family === "invoke" && element("span.foreseen", " What it called is not watched, and has returned.");
}

function kindBadge(kind) {
  const badge = element("span.kind", kind);
  badge.dataset.kind = kind;
  return badge;
}

/** All that happened between the two positions of a moment. */
function eventItems({ recording, index, since }) {
  const events = [];
  for (let at = since; at < index; at++) {
    events.push(...(recording.steps[at]?.events ?? []), ...(recording.positions[at + 1].events_before ?? []));
  }
  const items = events
    .slice(0, MOST_EVENTS)
    .map(({ kind, text }) => element("li", kindBadge(kind), element("span", text)));
  const more = events.length - items.length;
  return [...items, more > 0 && element("li", `and ${counted(more, "more event")}`)];
}

function next({ recording, index, step }) {
  const kinds = [...new Set(step.events?.map(({ kind }) => (kind === "initialised" ? "initialise" : kind)))].filter(
    (kind) => !UNREMARKABLE.includes(kind),
  );
  const foreseen = kinds.length > 0 && element("span.foreseen", " It leads to: ", kinds.map(kindBadge));
  return [
    headline(labelWithThread("Next", recording, index), recording.instructionOf(index).text),
    element("p.sentence", sentenceFor(recording, index), foreseen),
  ];
}

function ending({ reason, text }) {
  return [headline(reason === "limit" ? "Limit reached" : "The end"), element("p.sentence", text)];
}
