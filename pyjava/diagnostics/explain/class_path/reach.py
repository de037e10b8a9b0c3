"""What a main class can reach, by rapid type analysis: a virtual call leads to the classes that have an instance.

The surest ways are followed first, so the first way to a method is the surest and, among those, about the shortest.
The library's code is not followed. It is taken to call whatever overrides one of its methods.
"""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from pyjava.diagnostics.explain.class_path.classes import MEMBER_TAGS, ClassPath, Member, element_of, package_of
from pyjava.diagnostics.explain.class_path.declarations import Declarations
from pyjava.diagnostics.explain.class_path.guards import CLASS_NAME, Doubt, Guards, MethodCode
from pyjava.diagnostics.explain.class_path.references import (
    BrokenReference,
    failure_to_load,
    failure_to_use,
    signature_of,
)
from pyjava.diagnostics.explain.names import dotted
from pyjava.diagnostics.explain.places import SERVICES
from pyjava.vm.classfile import model
from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.classfile.model import (
    ACC_ABSTRACT,
    ACC_ANNOTATION,
    ACC_FINAL,
    ACC_PRIVATE,
    ACC_STATIC,
    Code,
    PoolEntry,
    unpack_attributes,
)

_ANNOTATIONS = "RuntimeVisibleAnnotations"
_INITIALISER = ("<clinit>", "()V")
# The instruction that each kind of method handle stands for (JVMS table 5.4.3.5-A).
_HANDLE_KINDS = dict(enumerate((
    "getfield", "getstatic", "putfield", "putstatic", "invokevirtual", "invokestatic", "invokespecial", "new",
    "invokeinterface",
), start=1))  # fmt: skip


class Step(NamedTuple):
    """A place in a method, and the way there. An entry point, or a step that is not a call, has only a note."""

    previous: Step | None
    owner: str
    member: Member | None
    offset: int
    doubt: Doubt  # the greatest on the way
    note: str = ""

    def then(self, note: str, doubt: Doubt) -> Step:
        return Step(self, self.owner, None, 0, max(doubt, self.doubt), note)

    def back(self) -> Iterator[Step]:
        step: Step | None = self
        while step:
            yield step
            step = step.previous


class Reach:
    def __init__(self, class_path: ClassPath) -> None:
        self.class_path, self.declarations = class_path, Declarations(class_path)
        self.methods: set[tuple[str, Member]] = set()
        self.failures: dict[BrokenReference, list[Step]] = defaultdict(list)
        self.sought: set[tuple[str, str]] = set()  # a class, and a missing one that it names in a string
        self._guards = Guards(class_path)
        self._failure_to_load = cache(lambda name: failure_to_load(class_path, name))
        self._pending: list[deque[tuple[Callable[..., None], Step, tuple[Any, ...]]]] = [deque() for _ in Doubt]
        self._planned: dict[tuple[object, ...], Doubt] = {}
        self._instances: dict[str, dict[str, Step]] = defaultdict(dict)  # by each of their types
        self._virtual_calls: dict[str, dict[Member, Step]] = defaultdict(dict)
        # The library looks for its own services, in code that is not followed, if their API is used.
        self._library_services: dict[str, list[str]] = defaultdict(list)
        for service in sorted(filter(class_path.is_of_the_library, self.declarations.services)):
            self._library_services[package_of(service).removesuffix("/spi")].append(service)

    def enter(self, name: str, main: Member) -> None:
        start = Step(None, name, None, 0, Doubt.NONE)
        if self._loads(start, name):
            self._plan(self._initialise, start, name)
            for declarer, flags in self.class_path.declarations(name, main)[:1]:
                if not flags & ACC_STATIC:
                    self._plan(self._construct, start, name)
                self._plan(self._run, start, declarer, main)

    def enter_if_annotated(self, name: str) -> None:
        file = self.class_path.file(name)
        if not file or _ANNOTATIONS not in file.attributes:
            return
        # An annotation's type is in the pool as a descriptor. No framework acts on the library's, such as @Deprecated.
        types = (each[1][1:-1] for each in file.pool if each[0] == model.UTF8)
        outlines = (self.class_path.outline(each) for each in types if each in self.class_path.suppliers)
        if any(each and each.flags & ACC_ANNOTATION for each in outlines):
            note = f"a framework may use {dotted(name)}, which is annotated"
            self._plan(self._manage, Step(None, name, None, 0, Doubt.BRANCH, note), name)

    def explore(self) -> None:
        while queue := next(filter(None, self._pending), None):
            action, step, arguments = queue.popleft()
            if self._planned[action.__name__, *arguments] == step.doubt:
                action(step, *arguments)

    def _plan(self, action: Callable[..., None], step: Step, *arguments: object) -> None:
        key = (action.__name__, *arguments)
        if step.doubt < self._planned.get(key, len(Doubt)):
            self._planned[key] = step.doubt
            self._pending[step.doubt].append((action, step, arguments))

    def _loads(self, step: Step, name: str) -> bool:
        if failure := self._failure_to_load(name):
            self.failures[failure].append(step)
        return not failure

    def _run(self, caller: Step, owner: str, member: Member) -> None:
        file = None if self.class_path.is_of_the_library(owner) else self.class_path.file(owner)
        if not file or (owner, member) in self.methods:
            return
        self.methods.add((owner, member))
        body = MethodCode(file, member)
        with suppress(LookupError, TypeError, ValueError):  # bad code is the verifier's to report
            for instruction, doubt, reason in self._guards.doubts(body):
                step = Step(caller, owner, member, instruction[0], max(caller.doubt, doubt), reason)
                self._use(step, body, instruction[1].name, body.entry(instruction))

    def _verify(self, user: Step, name: str) -> None:
        """The verifier loads the class of each handler, even in a method that never runs (JVMS 4.10.1.6)."""
        if self.class_path.is_of_the_library(name) or not (file := self.class_path.file(name)):
            return
        for _, method, descriptor, packed in file.methods:
            parts = unpack_attributes(packed).get("Code")
            with suppress(LookupError, TypeError):
                for _, _, handler, caught in Code(*parts).handlers if parts else ():
                    if caught and self._failure_to_load(file.pool[caught][1]):
                        step = user.then(f"the verifier checks the handlers of {dotted(name)}", Doubt.NONE)
                        self._loads(Step(step, name, (method, descriptor), handler, step.doubt), file.pool[caught][1])

    def _use(self, step: Step, body: MethodCode, instruction: str, entry: PoolEntry) -> None:
        pool, tag = body.file.pool, entry[0]
        if tag in MEMBER_TAGS:
            self._use_member(step, instruction, tag, pool[entry[1]][1], (entry[2], entry[3]))
        elif tag == model.STRING:
            self._use_text(step, entry[1])
        elif tag == model.CLASS and self._loads(step, entry[1]):
            if instruction == "new":
                self._plan(self._instantiate, step, entry[1])
            elif instruction.startswith("ldc"):
                self._mention(step, entry[1])
        elif tag == model.METHOD_HANDLE:
            target = pool[entry[2]]
            if (kind := _HANDLE_KINDS[entry[1]]) == "new":
                self._use(step, body, kind, pool[target[1]])
            self._use(step, body, kind, target)
        elif tag == model.INVOKE_DYNAMIC:
            parameters, result = split_method_descriptor(entry[3])
            types = [element_of("[" + each) for each in (*parameters, result)]
            if all(self._loads(step, each) for each in types):
                later = step._replace(doubt=max(step.doubt, Doubt.BRANCH))  # a lambda may never be called
                bootstrap, arguments = body.file.attributes["BootstrapMethods"][entry[1]]
                for index in (bootstrap, *arguments):
                    if pool[index][0] == model.METHOD_HANDLE:
                        self._use(later, body, "ldc", pool[index])
                if self.class_path.is_interface(types[-1]):
                    self._plan(self._instantiate, later, types[-1])

    def _use_member(self, step: Step, instruction: str, tag: int, owner: str, member: Member) -> None:
        if not self._loads(step, owner):
            return
        is_static = instruction.endswith("static")
        if failure := failure_to_use(self.class_path, step.owner, tag, owner, member, is_static):
            self.failures[failure].append(step)
            return
        for service in self._library_services.get(package_of(owner), ()):
            self._plan(self._provide, step, service)
        for declarer, flags in self.class_path.declarations(owner, member)[:1]:
            if is_static:
                self._plan(self._initialise, step, declarer)
            if instruction in ("invokevirtual", "invokeinterface") and not flags & (ACC_PRIVATE | ACC_FINAL):
                if not self.class_path.is_of_the_library(declarer):
                    self._plan(self._call_virtually, step, owner, member)
            elif tag != model.FIELDREF:
                self._plan(self._run, step, declarer, member)

    def _initialise(self, step: Step, name: str) -> None:
        for each in reversed(self.class_path.ancestry(name)):
            self._plan(self._verify, step, each)
            outline = self.class_path.outline(each)
            if outline and _INITIALISER in outline.members and (each == name or not self.class_path.is_interface(each)):
                self._plan(self._run, step, each, _INITIALISER)

    def _instantiate(self, step: Step, name: str) -> None:
        if self.class_path.is_of_the_library(name):
            return
        self._plan(self._initialise, step, name)
        called_back = step.then(f"the library may call a method of this {dotted(name)}", Doubt.BRANCH)
        for each in self.class_path.ancestry(name):
            if not self.class_path.is_of_the_library(each):
                self._instances[each][name] = step
                for member, call in self._virtual_calls[each].items():
                    self._select(call, step, name, member)
            elif outline := self.class_path.outline(each):
                for member, flags in outline.members.items():
                    if (
                        member[1][0] == "("
                        and member[0][0] != "<"
                        and not flags & (ACC_STATIC | ACC_PRIVATE | ACC_FINAL)
                    ):
                        self._select(called_back, step, name, member)

    def _call_virtually(self, step: Step, owner: str, member: Member) -> None:
        self._virtual_calls[owner][member] = step
        for name, creation in self._instances[owner].items():
            self._select(step, creation, name, member)

    def _select(self, call: Step, creation: Step, name: str, member: Member) -> None:
        """JVMS 5.4.6: a class's method, or else the most specific default method."""
        class_path = self.class_path
        found = [each for each in class_path.declarations(name, member) if not each[1] & (ACC_STATIC | ACC_PRIVATE)]
        if found and class_path.is_interface(found[0][0]):
            overridden = {supertype for each, _ in found for supertype in class_path.ancestry(each)[1:]}
            found = sorted(
                [each for each in found if each[0] not in overridden], key=lambda each: each[1] & ACC_ABSTRACT
            )
        if creation.doubt > call.doubt:  # the instance is the harder part to come by, so the way to it tells more
            call = creation.then(f"{dotted(call.owner)} may call a method of this {dotted(name)}", Doubt.BRANCH)
        for declarer, flags in found[:1]:
            if not flags & ACC_ABSTRACT:
                self._plan(self._run, call, declarer, member)
            elif not class_path.is_interface(name) and not class_path.is_of_the_library(declarer):
                problem = f"has no implementation in {dotted(name)}"
                failure = BrokenReference(
                    "AbstractMethodError", signature_of(declarer, member), name, problem, declarer
                )
                self.failures[failure].append(call)

    def _use_text(self, step: Step, text: str) -> None:
        if CLASS_NAME.fullmatch(text):
            if self.class_path.lacks_class(name := text.replace(".", "/")):
                self.sought.add((step.owner, name))
            else:
                self._mention(step, name)
        elif text.startswith(SERVICES):
            self._plan(self._provide, step, text.removeprefix(SERVICES).replace(".", "/"))
        elif text.startswith("META-INF/") and "." in text:
            self._plan(self._read_lists, step, text)

    def _mention(self, step: Step, name: str) -> None:
        if name in self.declarations.services:
            self._plan(self._provide, step, name)
        if name in self.class_path.suppliers:
            self._plan(self._construct, step.then(f"reflection may make a {dotted(name)}", Doubt.GUESS), name)

    def _provide(self, step: Step, service: str) -> None:
        found = step.then(f"ServiceLoader finds a provider of {dotted(service)}", Doubt.BRANCH)
        for name in self.declarations.providers_of(service):
            self._plan(self._construct, found, name)

    def _read_lists(self, step: Step, path: str) -> None:
        """Frameworks have their own kinds of provider file. The path may be a format."""
        found = step.then(f"reflection may make a class that {path} lists", Doubt.GUESS)
        for name in self.declarations.classes_listed(re.escape(path).replace("%s", ".+")):
            self._plan(self._construct, found, name)

    def _construct(self, step: Step, name: str) -> None:
        """As reflection would, whose callers are ready for a class that does not load."""
        outline = self.class_path.outline(name)
        if outline and not outline.flags & ACC_ABSTRACT and not self._failure_to_load(name):
            self._plan(self._instantiate, step, name)
            for member in outline.members:
                if member[0] == "<init>":
                    self._plan(self._run, step, name, member)

    def _manage(self, step: Step, name: str) -> None:
        if self._loads(step, name) and (file := self.class_path.file(name)):
            self._construct(step, name)
            for _, method, descriptor, packed in file.methods:
                if _ANNOTATIONS in unpack_attributes(packed):
                    self._plan(self._run, step, name, (method, descriptor))
