"""The agents of one VM, and each class file's way through their transformers."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING

from pyjava.vm.agents.redefinition import check_redefinition, class_file_of, is_modifiable, redefine
from pyjava.vm.heap.objects import Thrown

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

_TRANSFORM = (
    "transform(Ljava/lang/Module;Ljava/lang/ClassLoader;Ljava/lang/String;Ljava/lang/Class;"
    "Ljava/security/ProtectionDomain;[BZ)[B"
)


class Agent:
    instrumentation: JavaObject

    def __init__(self, jar: str, can_retransform: bool) -> None:
        self.jar = jar
        self.can_retransform = can_retransform
        self.has_transformers = {False: False, True: False}  # by whether they take part in retransformation
        self.transforming: set[int] = set()  # threads; the classes that a transformer itself loads are not shown to it


class Agents:
    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        vm.execution.expects_redefinition = True
        self.all: list[Agent] = []  # the library knows each by its position

    def set_transformers(self, agent: Agent, retransforming: bool, has_any: bool) -> None:
        agent.has_transformers[retransforming] = has_any
        is_watched = any(any(each.has_transformers.values()) for each in self.all)
        self.vm.classes.transform = self.transform if is_watched else None

    def transform(
        self, loader: Loader, name: str | None, data: bytes, domain: JavaObject | None, klass: JavaClass | None = None
    ) -> tuple[bytes, bytes]:
        """The class file from which later retransformations start, and the one to use now."""
        base = self._show(loader, name, data, domain, klass, retransforming=False)
        return base, self._show(loader, name, base, domain, klass, retransforming=True)

    def _show(
        self,
        loader: Loader,
        name: str | None,
        data: bytes,
        domain: JavaObject | None,
        klass: JavaClass | None,
        retransforming: bool,
    ) -> bytes:
        vm, thread = self.vm, get_ident()
        module = loader.module_of((name or "").rpartition("/")[0])
        for agent in self.all:
            if not agent.has_transformers[retransforming] or thread in agent.transforming:
                continue
            agent.transforming.add(thread)
            try:
                result = vm.calls.virtual(
                    agent.instrumentation,
                    _TRANSFORM,
                    module.object,
                    loader.object,
                    vm.strings.new(name) if name else None,
                    klass and klass.mirror,
                    domain,
                    vm.objects.byte_array(data),
                    retransforming,
                )
                if result:
                    data = result.data.tobytes()
                    if module.name:  # so that the new code can call the agent's classes
                        vm.calls.static(
                            "jdk/internal/module/Modules", "transformedByAgent(Ljava/lang/Module;)V", module.object
                        )
            finally:
                agent.transforming.discard(thread)
        return data

    def redefine_classes(self, definitions: list[tuple[JavaClass, bytes | None]]) -> None:
        """All of them or none. A class without new bytes is retransformed."""
        if not all(is_modifiable(klass) for klass, _ in definitions):
            raise self.vm.exceptions.new("java/lang/instrument/UnmodifiableClassException")
        accepted = []
        for klass, given in definitions:
            if given is None:
                base = class_file_of(klass)
                data = self._show(klass.loader, klass.name, base, klass.protection_domain, klass, retransforming=True)
            else:
                base, data = self.transform(klass.loader, klass.name, given, klass.protection_domain, klass)
            try:
                accepted.append((klass, base, check_redefinition(klass, data)))
            except Thrown as thrown:  # JVM TI passes on only the kind of these
                if thrown.is_a("java/lang/ClassFormatError") or thrown.is_a("java/lang/VerifyError"):
                    raise self.vm.exceptions.new(thrown.throwable.vm_class) from None
                raise
        for klass, base, record in accepted:
            klass.class_file = base
            redefine(klass, record)
