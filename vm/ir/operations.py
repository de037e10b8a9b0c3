"""From each instruction that does not end a block to the typed form. A method is named for its opcode family."""

from __future__ import annotations

from typing import Any

from pyjava.vm.classfile import model
from pyjava.vm.classfile.descriptors import KINDS, split_method_descriptor
from pyjava.vm.classfile.model import ClassFile
from pyjava.vm.classfile.opcodes import Opcode
from pyjava.vm.ir.form import ACTS, BOUNDS, PURE, READS, Node, constant, variable
from pyjava.vm.ir.operand_stack import OperandStack

_NUMBER_KINDS = {model.INTEGER: "I", model.LONG: "J", model.FLOAT: "F", model.DOUBLE: "D"}
_NARROW = ("Z", "B", "C", "S")
_OBJECT_CONSTRUCTOR = ("java/lang/Object", "<init>", "()V")
_METHOD_HANDLE_METHODS = frozenset(
    ("invoke", "invokeExact", "invokeBasic", "linkToVirtual", "linkToStatic", "linkToSpecial", "linkToInterface",
     "linkToNative")
)  # fmt: skip
_VAR_HANDLE_METHODS = frozenset(
    [access + order for access in ("get", "set") for order in ("", "Volatile", "Opaque")]
    + ["getAcquire", "setRelease", "compareAndSet", "weakCompareAndSetPlain"]
    + [
        update + order
        for update in ("compareAndExchange", "weakCompareAndSet", "getAndSet", "getAndAdd", "getAndBitwiseOr",
                       "getAndBitwiseAnd", "getAndBitwiseXor")
        for order in ("", "Acquire", "Release")
    ]
)  # fmt: skip
_SIGNATURE_POLYMORPHIC = {
    "java/lang/invoke/MethodHandle": _METHOD_HANDLE_METHODS,
    "java/lang/invoke/VarHandle": _VAR_HANDLE_METHODS,
}
MANY_ARGUMENTS = 25  # from about here CPython compiles a method call differently


def narrowed(value: Node, descriptor: str) -> Node:
    """`value` as a field, array element or result of this type holds it."""
    return Node("convert", "I", (value,), descriptor) if descriptor in _NARROW else value


class Operations:
    stack: OperandStack
    offset: int

    def __init__(self, file: ClassFile, has_fixed_receiver: bool) -> None:
        self.pool = file.pool
        self.this_index = file.this_index
        self.has_fixed_receiver = has_fixed_receiver  # whether local 0 always holds `this`

    def _produce(self, op: str, descriptor: str, operands: int, value: Any = None, effect: int = ACTS) -> Node:
        node = Node(op, KINDS[descriptor[0]], self.stack.pop(operands), value, effect, self.offset)
        if descriptor == "V":
            self.stack.emit(node)
        else:
            if descriptor in _NARROW:
                node.bounds = BOUNDS[descriptor]
            self.stack.push(node)
        return node

    def nop(self, opcode: Opcode, operand: None) -> None:
        pass

    def const(self, opcode: Opcode, value: float | None) -> None:
        self.stack.push(constant(opcode.pushes, value))

    def ldc(self, opcode: Opcode, index: int) -> None:
        entry = self.pool[index]
        if entry[0] in _NUMBER_KINDS:
            self.stack.push(constant(_NUMBER_KINDS[entry[0]], entry[1]))
        elif entry[0] == model.STRING:
            self._produce("string", "L", 0, index, PURE).non_null = True
        elif entry[0] == model.DYNAMIC:
            self._produce("constant", entry[3], 0, index)
        else:
            self._produce("constant", "L", 0, index).non_null = True

    def load(self, opcode: Opcode, slot: int) -> None:
        node = Node("var", opcode.pushes, value=f"{opcode.pushes.lower()}{slot}")
        node.non_null = slot == 0 and self.has_fixed_receiver
        self.stack.push(node)

    def store(self, opcode: Opcode, slot: int) -> None:
        value = self.stack.entries.pop()  # its kind, not the opcode's: `astore` also takes a return address
        self.stack.assign(f"{value.kind.lower()}{slot}", value, self.offset)

    def iinc(self, opcode: Opcode, operands: tuple[int, int]) -> None:
        name = f"i{operands[0]}"
        self.stack.assign(name, Node("add", "I", (variable(name), constant("I", operands[1]))), self.offset)

    def shuffle(self, opcode: Opcode, operand: None) -> None:
        self.stack.shuffle(opcode.name)

    def arithmetic(self, opcode: Opcode, operator: str) -> None:
        effect = PURE
        divisor = self.stack.entries[-1]
        if operator in ("div", "rem") and not (divisor.op == "const" and divisor.value):
            self.stack.make_atom(-2, -1)
            effect = ACTS if opcode.pushes in "IJ" else PURE
        self._produce(operator, opcode.pushes, len(opcode.pops), None, effect)

    def convert(self, opcode: Opcode, descriptor: str) -> None:
        self._produce("convert", descriptor, 1, descriptor, PURE)

    def compare(self, opcode: Opcode, unordered: int) -> None:
        self._produce("compare", "I", 2, unordered, PURE)

    def array_load(self, opcode: Opcode, letter: str) -> None:
        self.stack.make_atom(-2, -1)
        self._produce("array_load", {"a": "L", "l": "J"}.get(letter, letter.upper()), 2, letter)

    def array_store(self, opcode: Opcode, letter: str) -> None:
        self.stack.make_atom(*((-3, -2, -1) if letter == "a" else (-3, -2)))
        self.stack.entries[-1] = narrowed(self.stack.entries[-1], letter.upper())
        self._produce("array_store", "V", 3, letter)

    def arraylength(self, opcode: Opcode, operand: None) -> None:
        self._produce("arraylength", "I", 1).bounds = (0, BOUNDS["I"][1])

    def getstatic(self, opcode: Opcode, index: int) -> None:
        self._produce("getstatic", self.pool[index][3], 0, index)

    def putstatic(self, opcode: Opcode, index: int) -> None:
        self.stack.entries[-1] = narrowed(self.stack.entries[-1], self.pool[index][3])
        self._produce("putstatic", "V", 1, index)

    def getfield(self, opcode: Opcode, index: int) -> None:
        self._produce("getfield", self.pool[index][3], 1, index, READS if self.stack.entries[-1].non_null else ACTS)

    def putfield(self, opcode: Opcode, index: int) -> None:
        entries = self.stack.entries
        if entries[-1].effect != PURE:  # Python evaluates the value of an assignment before its target
            self.stack.settle(len(entries) - 1)
        entries[-1] = narrowed(entries[-1], self.pool[index][3])
        self._produce("putfield", "V", 2, index)

    def invoke(self, opcode: Opcode, operand: Any) -> None:
        stack, how = self.stack, opcode.implied
        index = operand if isinstance(operand, int) else operand[0]
        _, class_index, name, descriptor = self.pool[index]
        parameters, result = split_method_descriptor(descriptor)
        count = len(parameters) + (how not in ("static", "dynamic"))
        owner = None if how == "dynamic" else self.pool[class_index][1]
        if (owner, name, descriptor) == _OBJECT_CONSTRUCTOR:  # it is empty, and the most called method of all
            stack.shuffle("pop")
            return
        if name in _SIGNATURE_POLYMORPHIC.get(owner or "", ()) and how in ("virtual", "static"):
            how = "polymorphic"
        if count > len(parameters) and name != "<init>":
            self._order_receiver_check(count, is_direct=how in ("special", "polymorphic"))
        self._produce("call", result, count, (how, index))

    def _order_receiver_check(self, count: int, is_direct: bool) -> None:
        """A null receiver is noticed only after the arguments have been evaluated."""
        stack = self.stack
        if count > MANY_ARGUMENTS:
            stack.make_atom(-count)
        if stack.entries[-count].non_null:
            return
        if is_direct:
            stack.make_atom(-count)
            stack.emit(Node("null_check", "V", (stack.entries[-count],), None, ACTS, self.offset))
            return
        for position in range(len(stack.entries) - 1, len(stack.entries) - count, -1):
            if stack.entries[position].effect == ACTS:
                stack.settle(position + 1)
                return

    def new(self, opcode: Opcode, index: int) -> None:
        self._produce("new", "L", 0, index).non_null = True

    def newarray(self, opcode: Opcode, type_code: int) -> None:
        self._produce("newarray", "L", 1, type_code).non_null = True

    def anewarray(self, opcode: Opcode, index: int) -> None:
        self.stack.settle(len(self.stack.entries))  # before the class is resolved
        self._produce("anewarray", "L", 1, index).non_null = True

    def multianewarray(self, opcode: Opcode, operands: tuple[int, int]) -> None:
        self.stack.settle(len(self.stack.entries))
        self._produce("multianewarray", "L", operands[1], operands[0]).non_null = True

    def instanceof(self, opcode: Opcode, index: int) -> None:
        self.stack.make_atom(-1)
        self._produce("instanceof", "Z", 1, index)

    def checkcast(self, opcode: Opcode, index: int) -> None:
        self.stack.make_atom(-1)
        self.stack.emit(Node("checkcast", "V", (self.stack.entries[-1],), index, ACTS, self.offset))

    def monitorenter(self, opcode: Opcode, operand: None) -> None:
        self.stack.make_atom(-1)
        self._produce(opcode.name, "V", 1)

    monitorexit = monitorenter
