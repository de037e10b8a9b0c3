"""VarHandle accesses to fields and array elements, done directly.

The library's route is a dozen calls long. A call site here asks the handle, in its `vm_peer`, for a function written
for that site and that variable. The function does the access only if no conversion and no exception is due, and
otherwise takes the library's route.
"""

from __future__ import annotations

from functools import partial
from struct import Struct
from typing import TYPE_CHECKING, Any, NamedTuple

from pyjava.vm.classes.java_class import INITIALISED
from pyjava.vm.heap.offsets import FIELD_BASE, FIELD_SHIFT, field_at
from pyjava.vm.host.atomics import compare_and_exchange
from pyjava.vm.host.code import instantiate
from pyjava.vm.invoke.method_types import Signature, resolve_signature
from pyjava.vm.invoke.templates import argument_list

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function
    from pyjava.vm.heap.objects import JavaObject

_SITE = """
def access(handle, {arguments}):
    try:
        function = handle.vm_peer[site]
    except (TypeError, KeyError):
        function = specialise(handle)
    return function(handle, {arguments})
"""

_ELEMENT_TYPES = {
    "Booleans": "Z", "Bytes": "B", "Chars": "C", "Shorts": "S", "Ints": "I", "Longs": "J",
    "Floats": "F", "Doubles": "D",
}  # fmt: skip
_VIEW_FORMATS = {"Chars": "H", "Shorts": "h", "Ints": "i", "Longs": "q"}
_ANY, _EXACT, _WIDE = "LZBCSIJFD", "LZBCSIJ", "IJ"  # floats are compared by their bits, which `==` does not do

_EXCHANGE = compare_and_exchange("{variable}", "{same}")
_UPDATE = "old = {variable}; {variable} = "
# By access mode: its values, its statement, its result, and the types that it is done for here.
# Atomic: no statement has a call in it.
_OPERATIONS = {
    "get": ((), "old = {variable}", "old", _ANY),
    "set": (("value",), "{variable} = value", "None", _ANY),
    "getAndSet": (("value",), _UPDATE + "value", "old", _ANY),
    "compareAndSet": (("expected", "value"), _EXCHANGE, "1 if old {same} expected else 0", _EXACT),
    "compareAndExchange": (("expected", "value"), _EXCHANGE, "old", _EXACT),
    "getAndAdd": (("value",), _UPDATE + "(old + value + sign_bit & mask) - sign_bit", "old", _WIDE),
    "getAndBitwiseOr": (("value",), _UPDATE + "old | value", "old", _WIDE),
    "getAndBitwiseAnd": (("value",), _UPDATE + "old & value", "old", _WIDE),
    "getAndBitwiseXor": (("value",), _UPDATE + "old ^ value", "old", _WIDE),
}
_ORDERINGS = ("Volatile", "Acquire", "Release", "Opaque", "Plain")  # every access here is sequentially consistent


class HandleVariable:
    """What a handle refers to. `expression` and `guard` are source text, in terms of `coordinates` and `bindings`."""

    def __init__(
        self, type_: JavaClass, coordinates: tuple[str, ...], expression: str, guard: str, **bindings: Any
    ) -> None:
        self.type = type_
        self.coordinates = coordinates
        self.expression = expression
        self.guard = guard
        self.bindings = bindings
        self.slot = "slot"
        self.is_writable = True


class FieldAccess(NamedTuple):
    """What a site does with a handle of an instance field, for machine code to do the same."""

    operation: str
    receiver_type: JavaClass
    slot: str
    value_type: JavaClass
    result_type: JavaClass | None  # if the result must be cast


def link_access(caller: JavaClass, mode: str, descriptor: str, through_library: Function) -> Function:
    signature = resolve_signature(caller, descriptor)
    site = next(caller.vm.classes.serials)

    def specialise(handle: JavaObject) -> Function:
        direct = handle
        if handle.vm_class.name == "java/lang/invoke/LazyInitializingVarHandle":
            if handle.refc.vm_peer.state != INITIALISED:
                return _while_initialising(handle, mode, signature, through_library)
            direct = handle.target
        function = _direct_access(direct, mode, signature, through_library) or through_library
        handle.vm_peer = {**(handle.vm_peer or {}), site: function}
        return function

    source = _SITE.format(arguments=argument_list(len(signature.parameters)))
    access: Any = instantiate(source, site=site, specialise=specialise)
    access.field_access = partial(_field_access, _operation_of(mode), signature)
    return access  # type: ignore[no-any-return]


def _field_access(operation: str, signature: Signature, handle: JavaObject) -> FieldAccess | None:
    family, shape = _family_and_shape(handle)
    variable = None if handle.exact or not shape.startswith("FieldInstance") else _variable_of(handle, family, shape)
    if not variable or not _is_direct(variable, operation, signature) or _kind(variable.type) in "FD":
        return None
    if operation == "get" and _kind(signature.result) == "V":
        return None
    result_type = signature.result if _needs_cast(variable, signature) else None
    return FieldAccess(operation, variable.bindings["receiver_type"], variable.slot, variable.type, result_type)


def _family_and_shape(handle: JavaObject) -> tuple[str, str]:
    family, _, shape = handle.vm_class.name.removeprefix("java/lang/invoke/VarHandle").partition("$")
    return family, shape


def _while_initialising(handle: JavaObject, mode: str, signature: Signature, through_library: Function) -> Function:
    """Only the initialising thread may go ahead, so the function is not kept."""
    klass: JavaClass = handle.refc.vm_peer
    if klass.initialising_thread is not klass.vm.threads.current():
        return through_library
    return _direct_access(handle.target, mode, signature, through_library) or through_library


def _direct_access(handle: JavaObject, mode: str, signature: Signature, through_library: Function) -> Function | None:
    family, shape = _family_and_shape(handle)
    if handle.exact:
        return None
    if family.startswith("ByteArrayAs") and shape == "ArrayHandle":
        return _view_access(handle, family.removeprefix("ByteArrayAs"), mode, signature, through_library)
    variable = _variable_of(handle, family, shape)
    return _variable_access(variable, _operation_of(mode), signature, through_library) if variable else None


def _operation_of(mode: str) -> str:
    for ordering in _ORDERINGS:
        mode = mode.removesuffix(ordering)
    return "compareAndSet" if mode == "weakCompareAndSet" else mode


def _variable_of(handle: JavaObject, family: str, shape: str) -> HandleVariable | None:
    vm = handle.vm_class.vm
    if family == "References":
        value_type = (handle.componentType if shape == "Array" else handle.fieldType).vm_peer
    elif family in _ELEMENT_TYPES:
        value_type = vm.classes.primitives[_ELEMENT_TYPES[family]]
    else:
        return None
    if shape == "Array":
        # An array of a subtype needs a store check, which is left to the library.
        guard = "array is not None and array.vm_class.component is value_type and 0 <= index < len(array.data)"
        return HandleVariable(value_type, ("array", "index"), "array.data[index]", guard)
    if shape.startswith("FieldStatic"):
        variable = HandleVariable(
            value_type, (), "field.value", "True", field=field_at(handle.base, handle.fieldOffset)
        )
    else:
        receiver_type: JavaClass = handle.receiverType.vm_peer
        guard = "receiver is not None and receiver_type in receiver.vm_supertypes"
        variable = HandleVariable(value_type, ("receiver",), "receiver.slot", guard, receiver_type=receiver_type)
        variable.slot = receiver_type.layout[handle.fieldOffset - FIELD_BASE >> FIELD_SHIFT].slot
    variable.is_writable = shape.endswith("ReadWrite")
    return variable


def _kind(klass: JavaClass) -> str:
    return klass.descriptor if klass.is_primitive else "L"


def _is_direct(variable: HandleVariable, mode: str, signature: Signature) -> bool:
    """Whether the access is allowed, and converts no primitive."""
    values, _, _, kinds = _OPERATIONS[mode]
    kind = _kind(variable.type)
    taken = "LI"[: len(variable.coordinates)] + kind * len(values)
    given = {"set": "V", "compareAndSet": "Z"}.get(mode, kind)
    if kind not in kinds or not (variable.is_writable or mode == "get"):
        return False
    return "".join(map(_kind, signature.parameters)) == taken and _kind(signature.result) in (given, "V")


def _needs_cast(variable: HandleVariable, signature: Signature) -> bool:
    return _kind(signature.result) == "L" and signature.result not in variable.type.supertypes


def _variable_access(
    variable: HandleVariable, mode: str, signature: Signature, through_library: Function
) -> Function | None:
    if not _is_direct(variable, mode, signature):
        return None
    values, statement, result, _ = _OPERATIONS[mode]
    kind = _kind(variable.type)
    guards = [variable.guard]
    if kind == "L":
        guards += [f"({name} is None or value_type in {name}.vm_supertypes)" for name in values]
    if _needs_cast(variable, signature):
        result = "old if old is None or result_type in old.vm_supertypes else cast(old)"
    parameters = ", ".join(["handle", *variable.coordinates, *values])
    source = (
        f"def access({parameters}):\n"
        f"    if {' and '.join(guards)}:\n"
        f"        {statement}\n"
        f"        return {result}\n"
        f"    return through_library({parameters})"
    ).format(variable=variable.expression, same="is" if kind == "L" else "==")
    sign_bit = 1 << (63 if kind == "J" else 31)
    result_type = signature.result
    return instantiate(
        source,
        variable.slot,
        value_type=variable.type,
        result_type=result_type,
        cast=lambda value: result_type.vm.calls.virtual(
            result_type.mirror, "cast(Ljava/lang/Object;)Ljava/lang/Object;", value
        ),
        sign_bit=sign_bit,
        mask=2 * sign_bit - 1,
        through_library=through_library,
        **variable.bindings,
    )


_VIEW_GUARD = "array is not None and array.vm_class is byte_array and 0 <= index <= len(array.data) - size"
_VIEW_ACCESSES = {
    "get": f"""
def access(handle, array, index):
    if {_VIEW_GUARD}:
        return unpack_from(array.data, index)[0]
    return through_library(handle, array, index)
""",
    "set": f"""
def access(handle, array, index, value):
    if {_VIEW_GUARD}:
        return pack_into(array.data, index, value)
    return through_library(handle, array, index, value)
""",
}


def _view_access(
    handle: JavaObject, elements: str, mode: str, signature: Signature, through_library: Function
) -> Function | None:
    """A plain access to a byte array as wider integers."""
    if elements not in _VIEW_FORMATS:
        return None
    kind = _ELEMENT_TYPES[elements]
    kinds = "".join(map(_kind, [*signature.parameters, signature.result]))
    if (mode, kinds) not in (("get", f"LI{kind}"), ("set", f"LI{kind}V")):
        return None
    layout = Struct((">" if handle.be else "<") + _VIEW_FORMATS[elements])
    return instantiate(
        _VIEW_ACCESSES[mode],
        byte_array=handle.vm_class.vm.classes.boot_class("[B"),
        size=layout.size,
        unpack_from=layout.unpack_from,
        pack_into=layout.pack_into,
        through_library=through_library,
    )
