// The strip that tells what just ran and what it caused, and what runs next.

const MOST_EVENTS = 60;
const ENDINGS = { limit: "Limit reached", exit: "The end", block: "The end" };

function showNarration(moment) {
  fill(byId("just-ran"), element("div", justRan(moment)), eventList(moment)).scrollTop = 0;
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
  if (index === 0) return [headline("Start"), element("p.sentence", "Press \u2192 for an instruction, or \u2193 for a line.")];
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
  const mayBeUnfinished = step && (step.thread !== last.thread || (step.depth > last.depth && opcode.family !== "invoke"));
  const label = hasEvent(last.events, "throw") ? "Threw" : mayBeUnfinished ? "Began" : "Just ran";
  return [
    headline(labelWithThread(label, recording, index - 1), text),
    element("p.sentence", sentenceFor(recording, index - 1), opcode.family === "branch" && outcomeOfBranch(recording, index)),
  ];
}

function outcomeOfBranch(recording, index) {
  if (recording.earlierInFrame[index] !== index - 1) return null;
  const hasJumped = recording.steps[index].offset === parseInt(recording.instructionOf(index - 1).operand);
  return element("b", hasJumped ? " It jumped." : " It did not jump.");
}

function kindBadge(kind) {
  const badge = element("span.kind", kind);
  badge.dataset.kind = kind;
  return badge;
}

/** All that happened between the two positions of a moment. */
function eventList({ recording, index, since }) {
  const events = [];
  for (let at = since; at < index; at++) {
    events.push(...(recording.steps[at]?.events ?? []), ...(recording.positions[at + 1].events_before ?? []));
  }
  if (!events.length) return null;
  const items = events.slice(0, MOST_EVENTS).map(({ kind, text }) => element("li", kindBadge(kind), text));
  const more = events.length - items.length;
  return element("ul.events", items, more > 0 && element("li", `and ${counted(more, "more event")}`));
}

function next({ recording, index, step }) {
  const kinds = [...new Set(step.events?.map((event) => event.kind))];
  const foreseen = kinds.length > 0 && element("p.foreseen", "It will cause: ", kinds.map(kindBadge));
  return [
    headline(labelWithThread("Next", recording, index), recording.instructionOf(index).text),
    element("p.sentence", sentenceFor(recording, index)),
    foreseen && withTooltip(foreseen, step.events.map((event) => event.text).join("\n")),
  ];
}

function ending({ reason, text }) {
  return [headline(ENDINGS[reason] ?? "The end"), element("p.sentence", text)];
}
