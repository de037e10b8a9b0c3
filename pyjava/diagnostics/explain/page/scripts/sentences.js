// What an instruction does, in a sentence, with the values that it is about to take.

const TYPE_NAMES = { I: "int", J: "long", F: "float", D: "double", B: "byte", C: "char", S: "short" };
const RELATIONS = { eq: "==", ne: "!=", lt: "<", ge: ">=", gt: ">", le: "<=" };
const OPERATORS = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
  rem: "%",
  shl: "<<",
  shr: ">>",
  ushr: ">>>",
  and: "&",
  or: "|",
  xor: "^",
};
const SHUFFLES = {
  pop: "Throws away the top value.",
  pop2: "Throws away the top two slots: two values, or one long or double.",
  dup: "Pushes a copy of the top value.",
  dup_x1: "Copies the top value, and tucks the copy under the value below it.",
  dup_x2: "Copies the top value, and tucks the copy under the two slots below it.",
  dup2: "Pushes a copy of the top two slots: two values, or one long or double.",
  dup2_x1: "Copies the top two slots, and tucks the copy under the value below them.",
  dup2_x2: "Copies the top two slots, and tucks the copy under the two slots below them.",
  swap: "Swaps the top two values.",
};

/** A template's values are set as code, except for those in a list. */
function say(texts, ...values) {
  const pieces = values.map((value) => (Array.isArray(value) ? value : element("code", String(value))));
  return texts.flatMap((text, at) => [text].concat(pieces[at] ?? []));
}

const CALLS = {
  static: () => "Calls a static method, whose arguments move to a new frame.",
  special: (receiver) => say`Calls exactly this constructor or method on ${receiver}, with no search for an override.`,
  virtual: (receiver) => say`Calls a method on ${receiver}, whose class decides which override runs.`,
  interface: (receiver) => say`Calls an interface's method on ${receiver}, whose class supplies the code.`,
  dynamic: () => "Calls the code that a bootstrap method chose for this place, the first time that it ran.",
};

/** By the opcode's family. `a`, `b` and `c` are the values that it takes, deepest first. */
const SENTENCES = {
  nop: () => "Does nothing.",
  const: ({ implied, operand }) => say`Pushes the constant ${implied ?? (operand || "null")}.`,
  ldc: () => "Pushes a constant from the class's constant pool.",
  load: ({ local }) => say`Pushes a copy of ${local}.`,
  store: ({ a, local }) => say`Pops ${a} into ${local}.`,
  iinc: ({ operand, local }) => say`Adds ${operand.match(/-?\d+/g)[1]} to ${local}, without using the stack.`,
  array_load: ({ a, b }) => say`Pops the array ${a} and the index ${b}, and pushes that element.`,
  array_store: ({ a, b, c }) => say`Pops three values, and puts ${c} in element ${b} of ${a}.`,
  shuffle: ({ name }) => SHUFFLES[name],
  arithmetic: ({ implied, a, b }) =>
    implied === "neg"
      ? say`Pops ${a}, and pushes it with the other sign.`
      : say`Pops two values, and pushes ${`${a} ${OPERATORS[implied]} ${b}`}.`,
  convert: ({ implied, a }) => say`Converts ${a} to ${TYPE_NAMES[implied]}.`,
  compare: ({ implied, a, b }) => [
    ...say`Pushes -1, 0 or 1, as ${a} is less than, equal to or more than ${b}.`,
    implied ? ` Not-a-number gives ${implied}.` : "",
  ],
  branch: ({ implied, pops, target, a, b }) =>
    pops === "AA"
      ? say`Jumps to ${target} if ${a} and ${b} are ${[implied === "eq" ? "the" : "not the"]} same object.`
      : say`Jumps to ${target} if ${`${a} ${RELATIONS[implied]} ${b ?? (pops === "A" ? "null" : "0")}`}.`,
  goto: ({ target }) => say`Jumps to ${target}.`,
  jsr: ({ target }) => say`Pushes the address of the next instruction, and jumps to the subroutine at ${target}.`,
  ret: ({ local }) => say`Leaves a subroutine, for the address in ${local}.`,
  switch: ({ a }) => say`Pops ${a}, and jumps to its case, or else to the default.`,
  return: ({ a }) => (a ? say`Ends this frame, and hands ${a} to the caller.` : "Ends this frame, with no result."),
  getstatic: ({ field }) => say`Pushes the value of the static field ${field}.`,
  putstatic: ({ a, field }) => say`Pops ${a} into the static field ${field}.`,
  getfield: ({ a, field }) => say`Pops ${a}, and pushes the value of its field ${field}.`,
  putfield: ({ a, b, field }) => say`Pops two values, and puts ${b} in the field ${field} of ${a}.`,
  invoke: ({ implied, a }) => CALLS[implied](a),
  new: () => "Makes an object whose fields are all zero, and pushes a reference to it. No constructor runs yet.",
  newarray: ({ a }) => say`Pops the length ${a}, and pushes a new array of zeros.`,
  anewarray: ({ a }) => say`Pops the length ${a}, and pushes a new array of nulls.`,
  multianewarray: () => "Pops a length for each dimension, and pushes a new array of arrays.",
  arraylength: ({ a }) => say`Pops the array ${a}, and pushes its length.`,
  athrow: ({ a }) => say`Throws ${a}. Frames end until one has a handler for it.`,
  checkcast: ({ a }) => say`Checks that ${a} can be cast to this type, and throws if it cannot.`,
  instanceof: ({ a }) => say`Pops ${a}, and pushes 1 if it is an instance of this type, or else 0.`,
  monitorenter: ({ a }) => say`Locks ${a}, and first waits if another thread holds it.`,
  monitorexit: ({ a }) => say`Unlocks ${a}.`,
};

function sentenceFor(recording, index) {
  const { opcode, operand, takes } = recording.instructionOf(index);
  const { stack = [] } = recording.frameOf(index);
  const [a, b, c] = stack.slice(stack.length - takes).map(([, value]) => spoken(value, recording));
  const target = /^\d+/.exec(operand)?.[0];
  const slot = opcode.implied ?? target;
  const name = /\((.*)\)$/s.exec(operand)?.[1]; // as in `istore 4 (sum)`
  const local = name ? [...say`${name}`, ` (local ${slot})`] : [`local ${slot}`];
  const field = operand.split(".").at(-1);
  return SENTENCES[opcode.family]({ ...opcode, operand, target, local, field, a, b, c });
}
