"""The resolution of a symbolic reference or a call site (JVMS 5.4.3), as a step of a class's life."""

from __future__ import annotations

import re
from _thread import get_ident
from itertools import chain
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.differences import AT_OWN_CALL_SITE, has_intrinsic
from pyjava.diagnostics.explain.life.steps import Step, origin_of, step
from pyjava.diagnostics.explain.life.values import quoted, value_text
from pyjava.diagnostics.explain.names import dotted, innermost_and_own, loader_name, visible_frames
from pyjava.vm.classes.java_class import BEING_INITIALISED, JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.classes.preparation import DEFAULT_VALUES
from pyjava.vm.classfile import model
from pyjava.vm.classfile.descriptors import descriptor_of, source_name, source_signature
from pyjava.vm.classfile.opcodes import OPCODES
from pyjava.vm.threads.frames import describe_frame, java_frames

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.events import CallSiteLinked, ReferenceResolved
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.heap.objects import JavaObject

_KINDS = {
    model.CLASS: ("class", "5.4.3.1"),
    model.FIELDREF: ("field", "5.4.3.2"),
    model.METHODREF: ("method", "5.4.3.3"),
    model.INTERFACE_METHODREF: ("interface method", "5.4.3.4"),
    model.METHOD_TYPE: ("method type", "5.4.3.5"),
    model.METHOD_HANDLE: ("method handle", "5.4.3.5"),
    model.DYNAMIC: ("dynamic constant", "5.4.3.6"),
    model.INVOKE_DYNAMIC: ("call site", "5.4.3.6"),
    model.STRING: ("string", "5.1"),
}
_HANDLE_KINDS = (
    "getField", "getStatic", "putField", "putStatic", "invokeVirtual", "invokeStatic", "invokeSpecial",
    "newInvokeSpecial", "invokeInterface",
)  # fmt: skip


def resolution(event: ReferenceResolved) -> Step:
    pool, index, result = event.pool, event.index, event.result
    entry = pool.entries[index]
    facts: dict[str, Any] = {}
    if entry[0] == model.METHOD_HANDLE and not event.failure:
        result = pool.resolved[entry[2]]
    if isinstance(result, JavaClass | Field | Method):
        facts["resolved_to"] = _target(result.element if isinstance(result, JavaClass) else result.owner)
        if isinstance(result, Method) and has_intrinsic(result):
            facts["is_intrinsic"] = True
        elif isinstance(result, Field) and _is_read_early(result, pool, index):
            facts["read_early"] = {
                "field": f"{result.owner.java_name}.{result.name}",
                "value": value_text(result.value, result.descriptor),
            }
    elif entry[0] == model.DYNAMIC:
        facts = {"bootstrap_method": _bootstrap_method(pool, index), "linked_by": "the bootstrap method"}
        if not event.failure:
            facts["value"] = value_text(result, entry[3])
    return _step(pool, index, event.failure, **facts)


def _is_read_early(field: Field, pool: ConstantPool, index: int) -> bool:
    """Code that an initialiser calls does not wait for it (JVMS 5.5, step 3), and so may see a default value."""
    owner = field.owner
    if not field.is_static or owner.state != BEING_INITIALISED or "ConstantValue" in field.attributes:
        return False
    if owner.initialising_thread is not owner.vm.threads.by_ident(get_ident()):
        return False
    if field.value != DEFAULT_VALUES[field.descriptor[0]] or not (frame := next(java_frames(), None)):
        return False
    is_initialiser = frame[0].method is owner.methods.get("<clinit>()V")
    return frame[0].pool is pool and _instruction(frame) == ("getstatic", index) and not is_initialiser


def is_about(message: str, frame: JavaFrame) -> bool:
    """Whether an error is that of the frame's own instruction, and not of some work that it asked the VM for."""
    (opcode, index), entries = _instruction(frame), frame[0].pool.entries
    if not opcode:  # a native or abstract method
        return f".{frame[0].method.name}(" in message
    if opcode == "new":
        names = [entries[index][1]]
    elif opcode.startswith(("get", "put", "invoke")) and opcode != "invokedynamic":
        names = [entries[entries[index][1]][1], entries[index][2]]
    else:
        return False
    return not set(map(dotted, names)).isdisjoint(re.findall(r"[\w$.<>]+", message) + re.findall(r"[\w$<>]+", message))


def _instruction(frame: JavaFrame) -> tuple[str, int]:
    """Its name, and its operand if that is an index into the pool."""
    body, offset = frame
    if offset < 0 or not (code := body.java_code):
        return "", 0
    return OPCODES[code.bytecode[offset]].name, int.from_bytes(code.bytecode[offset + 1 : offset + 3])


def call_site(event: CallSiteLinked) -> Step:
    facts: dict[str, Any] = {"bootstrap_method": _bootstrap_method(event.pool, event.index)}
    facts["linked_by"] = "the VM" if event.by_the_vm else "the bootstrap method"
    if event.by_the_vm:
        facts["unlike_hotspot"] = AT_OWN_CALL_SITE
    if isinstance(event.target, Method):
        facts["resolved_to"] = _target(event.target.owner)
    return _step(event.pool, event.index, event.failure, **facts)


def place_of_use(owner: JavaClass) -> list[str]:
    """The class's own instruction, or else whatever made the VM look into its pool."""
    frames = java_frames()
    if (top := next(frames, None)) is None:
        return []
    found = [top] if top[0].method.owner is owner else innermost_and_own(visible_frames(chain([top], frames)))
    return [describe_frame(each) for each in found]


def _step(pool: ConstantPool, index: int, failure: JavaObject | None, **facts: Any) -> Step:
    (kind, section), reference = _KINDS[pool.entries[index][0]], _reference(pool, index)
    facts = {"kind": kind, "index": index, "reference": reference, "at": place_of_use(pool.owner), **facts}
    return step("resolution", f"JVMS {section}", f"#{index} {kind} {reference}", failure, **facts)


def _target(klass: JavaClass) -> dict[str, str] | None:
    if klass.is_primitive:
        return None
    return {"class": klass.java_name, "defined_by": loader_name(klass.loader), "source": origin_of(klass)}


def _reference(pool: ConstantPool, index: int) -> str:
    tag, *parts = pool.entries[index]
    if tag == model.STRING:
        return quoted(parts[0])
    if tag == model.CLASS:
        return source_name(descriptor_of(parts[0]))
    if tag == model.METHOD_TYPE:
        return source_signature("", parts[0])
    if tag == model.METHOD_HANDLE:
        return f"{_HANDLE_KINDS[parts[0] - 1]} {_reference(pool, parts[1])}"
    owner, name, descriptor = parts
    if tag not in (model.DYNAMIC, model.INVOKE_DYNAMIC):
        name = f"{_reference(pool, owner)}.{name}"
    return source_signature(name, descriptor) if descriptor[0] == "(" else f"{source_name(descriptor)} {name}"


def _bootstrap_method(pool: ConstantPool, index: int) -> str:
    handle = pool.file.attributes["BootstrapMethods"][pool.entries[index][1]][0]
    _, owner, name, _ = pool.entries[pool.entries[handle][2]]
    return f"{_reference(pool, owner)}.{name}"
