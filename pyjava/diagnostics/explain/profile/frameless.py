"""Finding a running method that a walk of the stack misses: an intrinsic, or a leaf that has returned already."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary, ref

from pyjava.diagnostics.explain.names import is_of_the_library
from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.host.frames import PythonFrame, is_call_of, module_of
from pyjava.vm.ir.names import IN_MACHINE_CODE

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.execution.bodies import Body, JavaFrame
    from pyjava.vm.host.running_frame import Glimpse
    from pyjava.vm.machine import Machine

_CALLS = ("invokestatic", "invokespecial", "invokevirtual", "invokeinterface")


class Shape(NamedTuple):
    calls: dict[int, str]  # the signature, by the instruction's offset
    loops: set[int]  # the offsets that are jumped back to


class Frameless:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._intrinsics: dict[str, list[Method]] = {}  # by signature. The library's classes are never unloaded.
        self._classes: dict[int, ref[JavaClass] | None] = {}  # by the id of their code's builtins
        self._shapes: WeakKeyDictionary[Method, Shape] = WeakKeyDictionary()

    def shape_of(self, body: Body) -> Shape:
        if body.pool is not body.method.pool:  # it is from before a redefinition
            return _shape_of(body)
        if (shape := self._shapes.get(body.method)) is None:
            shape = self._shapes[body.method] = _shape_of(body)
        return shape

    def leaf_under(self, caller: Body, glimpse: Glimpse) -> Method | None:
        """A thread never stops in a method with no call and no loop, so its time would pass for its caller's own."""
        body = self._translated_body(glimpse)
        if not body or body.is_hidden or any(self.shape_of(body)):
            return None
        return body.method if body.method.signature in self.shape_of(caller).calls.values() else None

    def _translated_body(self, glimpse: Glimpse) -> Body | None:
        if glimpse.builtins not in self._classes and (loaded := self._loaded()):
            self._classes |= {id(each.pool.bindings): ref(each) for each in loaded if each.pool.bindings is not None}
            self._classes.setdefault(glimpse.builtins, None)
        klass = (weak := self._classes.get(glimpse.builtins)) and weak()
        if weak and not klass:  # the address may be another class's by now
            del self._classes[glimpse.builtins]
        bindings = klass.pool.bindings if klass else None
        body: Body | None = None if bindings is None else bindings.known.get(glimpse.code)  # type: ignore[assignment]
        return body if body and set(body.offsets) != {IN_MACHINE_CODE} else None

    def intrinsic_among(self, frames: list[PythonFrame], caller: JavaFrame) -> tuple[Method, int] | None:
        """The one that `caller` is calling, and the position of its frame."""
        is_in_library = any(module_of(frame).startswith("pyjava.runtime_lib.") for frame in frames)
        if not is_in_library or not (signature := self.shape_of(caller[0]).calls.get(caller[1])):
            return None
        if not self._match(frames, signature):
            found = [each.methods.get(signature) for each in self._loaded() if is_of_the_library(each)]
            self._intrinsics[signature] = [method for method in found if method and method.function]
        return self._match(frames, signature)

    def _match(self, frames: list[PythonFrame], signature: str) -> tuple[Method, int] | None:
        methods = self._intrinsics.get(signature, ())
        calls = ((each, at) for each in methods for at, frame in enumerate(frames) if is_call_of(frame, each.function))
        return next(calls, None)

    def _loaded(self) -> list[JavaClass]:
        """Empty while another thread changes them, since waiting would let the sampled threads move on."""
        if not (lock := self.vm.classes.lock).acquire(blocking=False):
            return []
        try:
            return self.vm.classes.loaded()
        finally:
            lock.release()


def _shape_of(body: Body) -> Shape:
    shape, entries = Shape({}, set()), body.pool.entries
    for offset, opcode, operand in decode(code.bytecode) if (code := body.java_code) else ():
        if opcode.name in _CALLS:
            shape.calls[offset] = "".join(entries[operand[0] if isinstance(operand, tuple) else operand][2:4])
        elif opcode.family in ("branch", "goto") and operand <= offset:
            shape.loops.add(operand)
    return shape
