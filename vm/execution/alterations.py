"""Which of the library's methods are watched or no longer run the image's code, so that intrinsics must step aside.

An intrinsic also does the work of the methods that its bytecode would call, so a change to one of those counts too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pyjava.vm.classes.derivation import read_class_file
from pyjava.vm.classes.resolution import look_up_method
from pyjava.vm.classfile.model import ACC_ABSTRACT, unpack_attributes
from pyjava.vm.execution.functions import replace_function

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Method
    from pyjava.vm.classfile.model import ClassFile
    from pyjava.vm.machine import Machine

_DEPTH = 3  # of calls. With no limit, the messages of errors would lead to most of the library.


class Alterations:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self._hooked: set[Method] = set()
        self._rewritten: dict[JavaClass, set[str] | None] = {}  # with the signatures that differ, once compared
        self._verdicts: dict[Method, bool] = {}
        self._calls: dict[Method, set[tuple[str, str]]] = {}

    def affect(self, method: Method) -> bool:
        """For a method with an intrinsic. Whenever the answer changes, the method is bound anew."""
        if method not in self._verdicts:
            with self.vm.stack.extended(), self.vm.classes.lock:
                self._verdicts[method] = self._judge(method)
        return self._verdicts[method]

    def note_class(self, klass: JavaClass) -> None:
        """Its bytes have come from a patch or an agent."""
        if klass.loader.object is None:
            with self.vm.stack.extended(), self.vm.classes.lock:
                self._rewritten[klass] = None
                for method in klass.methods.values():
                    self._calls.pop(method, None)
                self._review()

    def note_hook(self, method: Method, is_hooked: bool) -> None:
        if method.owner.loader.object is None and is_hooked != (method in self._hooked):
            with self.vm.stack.extended(), self.vm.classes.lock:
                self._hooked ^= {method}
                self._review()

    def note_claims(self) -> None:
        """The stepper claims other methods than it did."""
        with self.vm.stack.extended(), self.vm.classes.lock:
            self._review()

    def _review(self) -> None:
        for method, before in list(self._verdicts.items()):
            self._verdicts[method] = self._judge(method)
            if self._verdicts[method] != before and method not in self._hooked:
                replace_function(method, None)

    def _judge(self, method: Method) -> bool:
        """A hook on the method itself does not count: it stands in front of the intrinsic."""
        stepper = self.vm.execution.stepper
        if not (self._hooked or self._rewritten or self.vm.options.patched_modules or (stepper and stepper.has_claims)):
            return False
        if self._needs_bytecode(method):
            return True
        seen, callers = {method}, {method}
        for _ in range(_DEPTH):
            calls = {call for caller in callers for call in self._calls_in(caller)}
            callers = {callee for call in calls for callee in self._targets(*call)} - seen
            seen |= callers
            if any(each in self._hooked or self._needs_bytecode(each) for each in callers):
                return True
            if any(map(self._awaits_patch, {class_name for class_name, _ in calls})):
                return True
        return False

    def _calls_in(self, method: Method) -> set[tuple[str, str]]:
        """The class's name and the signature of each."""
        from pyjava.vm.classfile.bytecode import decode  # a warm start decodes nothing

        if method not in self._calls:
            entries, code = method.pool.entries, method.code
            references = [
                entries[operand if isinstance(operand, int) else operand[0]]
                for _, opcode, operand in decode(code.bytecode if code else b"")
                if opcode.name.startswith("invoke") and opcode.name != "invokedynamic"
            ]
            self._calls[method] = {(entries[owner][1], name + descriptor) for _, owner, name, descriptor in references}
        return self._calls[method]

    def _targets(self, class_name: str, signature: str) -> Iterator[Method]:
        klass = self.vm.classes.boot_loader.classes.get(class_name)
        if klass and (found := look_up_method(klass, signature)):
            yield found
            if found.flags & ACC_ABSTRACT:
                for altered in (*self._rewritten, *[each.owner for each in self._hooked]):
                    if klass in altered.supertypes and signature in altered.methods:
                        yield altered.methods[signature]

    def _awaits_patch(self, class_name: str) -> bool:
        """With the intrinsic in place, such a class might never be loaded."""
        classes = self.vm.classes
        patches = () if class_name in classes.boot_loader.classes else classes.boot_path.patches.get("java.base", ())
        return any(entry.read(class_name + ".class") for entry in patches)

    def _needs_bytecode(self, method: Method) -> bool:
        stepper = self.vm.execution.stepper
        return self._is_rewritten(method) or bool(stepper and stepper.claims(method))

    def _is_rewritten(self, method: Method) -> bool:
        klass = method.owner
        if klass not in self._rewritten:
            return False
        if (signatures := self._rewritten[klass]) is None:
            data = self.vm.home.image.read(klass.module.name or "", klass.name + ".class")
            own = read_class_file(klass.loader, klass.name, data, checked=False).file if data else None
            signatures = self._rewritten[klass] = _differing_methods(own, klass.pool.file)
        return method.signature in signatures


def _differing_methods(old: ClassFile | None, new: ClassFile) -> set[str]:
    """Equal code means the same only if the constants have kept their places, as most tools leave them."""
    before = _code_of(old) if old and _starts_with(new.pool, old.pool) else {}
    return {signature for signature, code in _code_of(new).items() if before.get(signature) != code}


def _starts_with(pool: Sequence[object], start: Sequence[object]) -> bool:
    return len(pool) >= len(start) and all(pool[index] == start[index] for index in range(len(start)))


def _code_of(file: ClassFile) -> dict[str, object]:
    """Each method's flags, bytecode and handlers."""
    return {
        name + descriptor: (flags, unpack_attributes(packed).get("Code", ())[2:4])
        for flags, name, descriptor, packed in file.methods
    }
