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
const CALLS = {
  static: () => "Calls a static method, whose arguments move to a new frame.",
  special: (receiver) => `Calls exactly this constructor or method on ${receiver}, with no search for an override.`,
  virtual: (receiver) => `Calls a method on ${receiver}, whose class decides which override runs.`,
  interface: (receiver) => `Calls an interface's method on ${receiver}, whose class supplies the code.`,
  dynamic: () => "Calls the code that a bootstrap method chose for this place, the first time that it ran.",
};

/** By the opcode's family. `a`, `b` and `c` are the values that it takes, deepest first. */
const SENTENCES = {
  nop: () => "Does nothing.",
  const: ({ implied, operand }) => `Pushes the constant ${implied ?? (operand || "null")}.`,
  ldc: () => "Pushes a constant from the class's constant pool.",
  load: ({ local }) => `Pushes a copy of ${local}.`,
  store: ({ a, local }) => `Pops ${a} into ${local}.`,
  iinc: ({ operand, local }) => `Adds ${operand.match(/-?\d+/g)[1]} to ${local}, without using the stack.`,
  array_load: ({ a, b }) => `Pops the array ${a} and the index ${b}, and pushes that element.`,
  array_store: ({ a, b, c }) => `Pops three values, and puts ${c} in element ${b} of ${a}.`,
  shuffle: ({ name }) => SHUFFLES[name],
  arithmetic: ({ implied, a, b }) =>
    implied === "neg"
      ? `Pops ${a}, and pushes it with the other sign.`
      : `Pops two values, and pushes ${a} ${OPERATORS[implied]} ${b}.`,
  convert: ({ implied, a }) => `Converts ${a} to ${TYPE_NAMES[implied]}.`,
  compare: ({ implied, a, b }) =>
    `Pushes -1, 0 or 1, as ${a} is less than, equal to or more than ${b}.${implied ? ` A NaN gives ${implied}.` : ""}`,
  branch: ({ implied, pops, target, a, b }) =>
    `Jumps to ${target} if ${a} ${RELATIONS[implied]} ${b ?? (pops === "A" ? "null" : "0")}.`,
  goto: ({ target }) => `Jumps to ${target}.`,
  jsr: ({ target }) => `Pushes the address of the next instruction, and jumps to the subroutine at ${target}.`,
  ret: ({ local }) => `Leaves a subroutine, for the address in ${local}.`,
  switch: ({ a }) => `Pops ${a}, and jumps to its case, or else to the default.`,
  return: ({ a }) => (a ? `Ends this frame, and hands ${a} to the caller.` : "Ends this frame, with no result."),
  getstatic: ({ field }) => `Pushes the value of the static field ${field}.`,
  putstatic: ({ a, field }) => `Pops ${a} into the static field ${field}.`,
  getfield: ({ a, field }) => `Pops ${a}, and pushes the value of its field ${field}.`,
  putfield: ({ a, b, field }) => `Pops two values, and puts ${b} in the field ${field} of ${a}.`,
  invoke: ({ implied, a }) => CALLS[implied](a ?? "an object"),
  new: () => "Makes an object whose fields are all zero, and pushes a reference to it. No constructor runs yet.",
  newarray: ({ a }) => `Pops the length ${a}, and pushes a new array of zeros.`,
  anewarray: ({ a }) => `Pops the length ${a}, and pushes a new array of nulls.`,
  multianewarray: () => "Pops a length for each dimension, and pushes a new array of arrays.",
  arraylength: ({ a }) => `Pops the array ${a}, and pushes its length.`,
  athrow: ({ a }) => `Throws ${a}. Frames end until one has a handler for it.`,
  checkcast: ({ a }) => `Checks that ${a} can be cast to this type, and throws if it cannot.`,
  instanceof: ({ a }) => `Pops ${a}, and pushes 1 if it is an instance of this type, or else 0.`,
  monitorenter: ({ a }) => `Locks ${a}, and first waits if another thread holds it.`,
  monitorexit: ({ a }) => `Unlocks ${a}.`,
};

function sentenceFor(recording, index) {
  const { opcode, operand, takes } = recording.instructionOf(index);
  const { stack = [] } = recording.frameOf(index);
  const [a, b, c] = stack.slice(stack.length - takes).map(([, value]) => spoken(value, recording));
  const target = /^\d+/.exec(operand)?.[0];
  const slot = opcode.implied ?? target;
  const name = /\((.*)\)$/s.exec(operand)?.[1]; // as in `istore 4 (sum)`
  const local = name ? `${name} (local ${slot})` : `local ${slot}`;
  const field = operand.split(".").at(-1);
  return SENTENCES[opcode.family]({ ...opcode, operand, target, local, field, a, b, c });
}
