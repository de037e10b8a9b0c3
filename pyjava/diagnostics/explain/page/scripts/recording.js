// The recording, with the VM's state at each position. The last position is the end, after every step.

/** A JSON Merge Patch (RFC 7386). The result shares all that is unchanged, so every state can be kept. */
function patched(target, patch) {
  if (typeof patch !== "object" || Array.isArray(patch)) return patch;
  const result = { ...target };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = patched(result[key], value);
  }
  return result;
}

const entriesOf = (table) => Object.entries(table ?? {});
const valuesOf = (table) => Object.values(table ?? {});
const isSame = (one, other) => one === other || JSON.stringify(one) === JSON.stringify(other);
const hasEvent = (events, kind) => Boolean(events?.some((event) => event.kind === kind));

class Recording {
  constructor(answer, opcodes) {
    this.answer = answer;
    this.steps = answer.steps;
    this.last = this.steps.length;
    this.positions = [...this.steps, answer.end];
    this.opcodes = new Map(opcodes.map((opcode) => [opcode.name, opcode]));
    this.code = answer.methods.map((method) => new Map(method.code?.map((each) => [each.offset, each])));
    let state = {};
    this.states = this.positions.map((position) => (state = patched(state, position.changes ?? {})));
    this.hasThreads = this.steps.some((step) => step.thread !== this.steps[0].thread);
    this.#followFrames();
  }

  /** For each step: the one before it in its frame, the first of its frame, and whether a line begins or resumes. */
  #followFrames() {
    const latestInFrame = new Map();
    const latestInThread = new Map();
    this.earlierInFrame = [];
    this.frameStart = [];
    this.beginsLine = this.steps.map((step, index) => {
      const frame = `${step.thread} ${step.depth}`;
      let earlier = latestInFrame.get(frame);
      if (hasEvent(step.events_before, "call") || this.steps[earlier]?.method !== step.method) earlier = undefined;
      const followsOn = earlier !== undefined && earlier === latestInThread.get(step.thread);
      this.earlierInFrame.push(earlier);
      this.frameStart.push(this.frameStart[earlier] ?? index);
      latestInFrame.set(frame, index);
      latestInThread.set(step.thread, index);
      return !followsOn || this.#movesToALine(index);
    });
  }

  #movesToALine(index) {
    const [step, earlier] = [this.steps[index], this.steps[this.earlierInFrame[index]]];
    return !earlier || step.line === null || step.line !== earlier.line || step.offset <= earlier.offset;
  }

  /** The nearest position in a direction (1 or -1) that `isWanted`, or else the first or the last. */
  seek(from, direction, isWanted) {
    let index = from + direction;
    while (index > 0 && index < this.last && !isWanted(index)) index += direction;
    return Math.max(0, Math.min(this.last, index));
  }

  /** The position one instruction or one line away. `staysInFrame` passes over calls and other threads. */
  neighbour(from, direction, { byLine = false, staysInFrame = false }) {
    const here = this.steps[from];
    if (!staysInFrame || !here) return this.seek(from, direction, (index) => !byLine || this.beginsLine[index]);
    return this.seek(from, direction, (index) => {
      const step = this.steps[index];
      if (step.thread !== here.thread || step.depth > here.depth) return false;
      return !byLine || this.frameStart[index] !== this.frameStart[from] || this.#movesToALine(index);
    });
  }

  /** The next step that `isWanted`, going round from the end to the start. */
  nextThat(from, isWanted) {
    const later = this.steps.findIndex((step, index) => index > from && isWanted(step, index));
    const found = later < 0 ? this.steps.findIndex(isWanted) : later;
    return found < 0 ? from : found;
  }

  frameOf(index) {
    const step = this.steps[index];
    return step && this.states[index].threads[step.thread].frames[step.depth];
  }

  /** A step's instruction: its opcode, the text after that, and how many operands it takes, if that is known. */
  instructionOf(index) {
    const step = this.steps[index];
    const { text, takes, targets } = this.code[step.method].get(step.offset);
    const [, name, operand] = /^(\S+) *(.*)$/s.exec(text);
    const opcode = this.opcodes.get(name);
    const byName = { getfield: 1, putfield: 2, putstatic: 1, pop: 1, swap: 2 };
    return {
      text,
      opcode,
      operand,
      targets,
      takes: takes ?? byName[name] ?? (opcode.pops === "*" ? 0 : opcode.pops.length),
    };
  }
}

/** What the page shows: a position, and the earlier one with which it is compared. */
class Moment {
  constructor(recording, index, byLine) {
    this.recording = recording;
    this.index = index;
    this.since = index === 0 ? -1 : recording.neighbour(index, -1, { byLine });
    this.step = recording.steps[index];
    this.state = recording.states[index];
    this.before = recording.states[this.since] ?? this.state;
  }
}
