"""From each instruction that does not end a block to the typed form. A method is named for its opcode family."""

from __future__ import annotations

from typing import cast

from pyjava.vm.classfile import model
from pyjava.vm.classfile.descriptors import KINDS, split_method_descriptor
from pyjava.vm.classfile.model import ClassFile
from pyjava.vm.classfile.opcodes import Opcode
from pyjava.vm.ir import nodes
from pyjava.vm.ir.boolean_arrays import BooleanStores
from pyjava.vm.ir.names import DIRECT_CALLS, Use, call_site_number
from pyjava.vm.ir.nodes import ACTS, BOUNDS, PURE, READS, Node, Operator, is_nonzero_number
from pyjava.vm.ir.operand_stack import OperandStack
from pyjava.vm.ir.variables import (
    local_variable,
)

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
    return nodes.Convert(descriptor, "I", value) if descriptor in _NARROW else value


class Operations:
    stack: OperandStack
    offset: int

    def __init__(self, file: ClassFile, method_index: int, has_fixed_receiver: bool, keeps_all_calls: bool) -> None:
        self.keeps_all_calls = keeps_all_calls
        self.pool = file.pool
        self.method_index = method_index
        self.is_initialiser = file.methods[method_index][1] in ("<init>", "<clinit>")
        self.has_fixed_receiver = has_fixed_receiver  # whether local 0 always holds `this`
        self.is_in_interface = file.flags & model.ACC_INTERFACE != 0
        self.boolean_stores = BooleanStores(file, method_index)

    def _produce(self, node: Node, descriptor: str = "") -> Node:
        if node.kind == "V":
            self.stack.emit(node)
        else:
            if descriptor in _NARROW:
                node.bounds = BOUNDS[descriptor]
            self.stack.push(node)
        return node

    def _link(
        self, operation: type[nodes.Linked], use: Use, index: int, descriptor: str, operands: int, effect: int = ACTS
    ) -> Node:
        node = operation(use, index, KINDS[descriptor[0]], self.stack.pop(operands), effect, self.offset)
        return self._produce(node, descriptor)

    def nop(self, opcode: Opcode, operand: None) -> None:
        pass

    def const(self, opcode: Opcode, value: float | None) -> None:
        offset = self.offset
        self.stack.push(nodes.Null("A", offset=offset) if value is None else nodes.Number(opcode.pushes, value, offset))

    def ldc(self, opcode: Opcode, index: int) -> None:
        entry = self.pool[index]
        if entry[0] in _NUMBER_KINDS:
            self.stack.push(nodes.Number(_NUMBER_KINDS[entry[0]], entry[1], self.offset))
        elif entry[0] == model.STRING:
            self._link(nodes.LoadString, "constant", index, "L", 0, PURE).non_null = True
        elif entry[0] == model.DYNAMIC:
            self._link(nodes.LoadConstant, "constant", index, entry[3], 0)
        else:
            self._link(nodes.LoadConstant, "constant", index, "L", 0).non_null = True

    def load(self, opcode: Opcode, slot: int) -> None:
        node = nodes.Variable(local_variable(opcode.pushes, slot), opcode.pushes, self.offset)
        node.non_null = slot == 0 and self.has_fixed_receiver
        self.stack.push(node)

    def store(self, opcode: Opcode, slot: int) -> None:
        value = self.stack.entries.pop()  # its kind, not the opcode's: `astore` also takes a return address
        self.stack.assign(local_variable(value.kind, slot), value, self.offset)

    def iinc(self, opcode: Opcode, operands: tuple[int, int]) -> None:
        name = local_variable("I", operands[0])
        self.stack.assign(
            name,
            nodes.Arithmetic("add", "I", (nodes.Variable(name), nodes.Number("I", operands[1])), PURE),
            self.offset,
        )

    def shuffle(self, opcode: Opcode, operand: None) -> None:
        self.stack.shuffle(opcode.name)

    def arithmetic(self, opcode: Opcode, operator: Operator) -> None:
        effect = PURE
        if operator in ("div", "rem") and not is_nonzero_number(self.stack.entries[-1]):
            self.stack.make_atom(-2, -1)
            effect = ACTS if opcode.pushes in "IJ" else PURE
        self._produce(nodes.Arithmetic(operator, opcode.pushes, self.stack.pop(len(opcode.pops)), effect, self.offset))

    def convert(self, opcode: Opcode, descriptor: str) -> None:
        self._produce(nodes.Convert(descriptor, KINDS[descriptor], self.stack.entries.pop(), self.offset), descriptor)

    def compare(self, opcode: Opcode, unordered: int) -> None:
        self._produce(nodes.Compare(unordered, self.stack.pop(2), self.offset))

    def array_load(self, opcode: Opcode, letter: str) -> None:
        self.stack.make_atom(-2, -1)
        descriptor = {"a": "L", "l": "J"}.get(letter, letter.upper())
        self._produce(nodes.ArrayLoad(letter, KINDS[descriptor], self.stack.pop(2), self.offset), descriptor)

    def array_store(self, opcode: Opcode, letter: str) -> None:
        self.stack.make_atom(*((-3, -2, -1) if letter == "a" else (-3, -2)))
        value = self.stack.entries[-1]
        is_bit = isinstance(value, nodes.Number) and value.value in (0, 1)
        is_boolean = letter == "b" and not is_bit and self.offset in self.boolean_stores.offsets
        self.stack.entries[-1] = narrowed(value, "Z" if is_boolean else letter.upper())
        self._produce(nodes.ArrayStore(letter, "V", self.stack.pop(3), self.offset))

    def arraylength(self, opcode: Opcode, operand: None) -> None:
        self._produce(nodes.ArrayLength("I", self.stack.pop(1), ACTS, self.offset)).bounds = (0, BOUNDS["I"][1])

    def getstatic(self, opcode: Opcode, index: int) -> None:
        self._link(nodes.GetStatic, "getstatic", index, self.pool[index][3], 0)

    def putstatic(self, opcode: Opcode, index: int) -> None:
        self.stack.entries[-1] = narrowed(self.stack.entries[-1], self.pool[index][3])
        self._link(nodes.PutStatic, "initstatic" if self.is_initialiser else "putstatic", index, "V", 1)

    def getfield(self, opcode: Opcode, index: int) -> None:
        self._link(
            nodes.GetField, "field", index, self.pool[index][3], 1, READS if self.stack.entries[-1].non_null else ACTS
        )

    def putfield(self, opcode: Opcode, index: int) -> None:
        entries = self.stack.entries
        if entries[-1].effect != PURE:  # Python evaluates the value of an assignment before its target
            self.stack.settle(len(entries) - 1)
        entries[-1] = narrowed(entries[-1], self.pool[index][3])
        self._link(nodes.PutField, "initfield" if self.is_initialiser else "putfield", index, "V", 2)

    def invoke(self, opcode: Opcode, operand: int | tuple[int, ...]) -> None:
        stack, how = self.stack, cast(Use, opcode.implied)
        index = operand if isinstance(operand, int) else operand[0]
        _, class_index, name, descriptor = self.pool[index]
        parameters, result = split_method_descriptor(descriptor)
        count = len(parameters) + (how not in ("static", "dynamic"))
        owner = None if how == "dynamic" else self.pool[class_index][1]
        if (owner, name, descriptor) == _OBJECT_CONSTRUCTOR and not self.keeps_all_calls:
            stack.shuffle("pop")  # it is empty, and the most called method of all
            return
        if name in _SIGNATURE_POLYMORPHIC.get(owner or "", ()) and how in ("virtual", "static"):
            how = "polymorphic"
        if count > len(parameters) and name != "<init>":
            receiver = stack.entries[-count]
            is_this = isinstance(receiver, nodes.Variable) and receiver.name == "a0" and self.has_fixed_receiver
            if how == "special" and self.is_in_interface and not is_this:
                how = "checked"  # the verifier lets any object pass for an interface
            self._order_receiver_check(count, is_direct=how in DIRECT_CALLS)
        if how == "dynamic":
            index = call_site_number(self.method_index, self.offset)
        self._link(nodes.Call, how, index, result, count)

    def _order_receiver_check(self, count: int, is_direct: bool) -> None:
        """A receiver that is null or lacks the method is noticed only after the arguments have been evaluated."""
        stack = self.stack
        if count > MANY_ARGUMENTS:
            stack.make_atom(-count)
        if is_direct:
            if not stack.entries[-count].non_null:
                stack.make_atom(-count)
                stack.emit(nodes.NullCheck("V", (stack.entries[-count],), ACTS, self.offset))
            return
        for position in range(len(stack.entries) - 1, len(stack.entries) - count, -1):
            if stack.entries[position].effect == ACTS:
                stack.settle(position + 1)
                return

    def new(self, opcode: Opcode, index: int) -> None:
        self._link(nodes.New, "new", index, "L", 0).non_null = True

    def newarray(self, opcode: Opcode, type_code: int) -> None:
        self._link(nodes.NewArray, "newarray", type_code, "L", 1).non_null = True

    def anewarray(self, opcode: Opcode, index: int) -> None:
        self.stack.settle(len(self.stack.entries))  # before the class is resolved
        self._link(nodes.NewArray, "anewarray", index, "L", 1).non_null = True

    def multianewarray(self, opcode: Opcode, operands: tuple[int, int]) -> None:
        self.stack.settle(len(self.stack.entries))
        self._link(nodes.NewMultiArray, "class", operands[0], "L", operands[1]).non_null = True

    def instanceof(self, opcode: Opcode, index: int) -> None:
        self.stack.make_atom(-1)
        self._link(nodes.InstanceOf, "class", index, "Z", 1)

    def checkcast(self, opcode: Opcode, index: int) -> None:
        self.stack.make_atom(-1)
        self.stack.emit(nodes.CheckCast("class", index, "V", (self.stack.entries[-1],), ACTS, self.offset))

    def monitorenter(self, opcode: Opcode, operand: None) -> None:
        self.stack.make_atom(-1)
        operation = nodes.MonitorEnter if opcode.name == "monitorenter" else nodes.MonitorExit
        self._produce(operation("V", self.stack.pop(1), ACTS, self.offset))

    monitorexit = monitorenter
