"""The steps of a class's life, as data. Those of resolution are in `references`."""

from __future__ import annotations

from _thread import get_ident
from typing import TYPE_CHECKING, Any

from pyjava.diagnostics.explain.differences import (
    AT_BOOT_SUPERTYPES,
    AT_OBJECT_CONSTRUCTOR,
    calls_object_constructor,
    is_made_by_the_vm,
)
from pyjava.diagnostics.explain.life.values import error_of, value_text
from pyjava.diagnostics.explain.names import dotted, loader_name, source_of
from pyjava.vm.classes.java_class import LOADED
from pyjava.vm.classes.preparation import DEFAULT_VALUES
from pyjava.vm.classfile.descriptors import source_name
from pyjava.vm.heap.strings import text_of

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.loader import Loader
    from pyjava.vm.classes.members import Field
    from pyjava.vm.classfile.model import ClassFile
    from pyjava.vm.events import InitialisationStarted, VerificationEnded
    from pyjava.vm.heap.objects import JavaObject
    from pyjava.vm.machine import Machine

Step = dict[str, Any]

_VERSION_WITH_STACK_MAPS = 50


def step(name: str, section: str, text: str, failure: JavaObject | None = None, **facts: Any) -> Step:
    """`outcome` is "done", "skipped", "cached" or "failed"."""
    failed = {"outcome": "failed", "error": error_of(failure), "times": 1} if failure else {}
    return {"step": name, "section": section, "outcome": "done", "text": text, **facts, **failed}


def thread_name(vm: Machine) -> str:
    running = vm.threads.by_ident(get_ident())
    thread = running and running.object
    if not (thread and thread.name):
        return "main" if not vm.classes.modules_are_defined else "(unnamed)"  # the first one, before it has a name
    return text_of(thread.name) or f"#{thread.tid}"


def origin_of(klass: JavaClass) -> str:
    if is_made_by_the_vm(klass):
        return f"code that the VM assembled for {klass.source}"
    return f"bytes given to a Lookup on {klass.source}" if klass.is_hidden else source_of(klass)


def request(loader: Loader, because: list[str], loaders_asked: list[str]) -> Step:
    section = "JVMS 5.3" if not loaders_asked else "JVMS 5.3.1" if loaders_asked[0] == "bootstrap" else "JVMS 5.3.2"
    at = [each.removeprefix("at ") for each in because if each.startswith("at ")]
    text = ", ".join([each for each in because if not each.startswith("at ")])
    return step("request", section, text, at=at, thread=thread_name(loader.vm), loaders_asked=loaders_asked)


def _why_unverified(loader: Loader) -> str:
    if loader.vm.options.verify == "none":
        return "verification is turned off"
    return "reflection's own classes are trusted" if loader.is_for_reflection else "the boot loader is trusted"


def format_check(loader: Loader, file: ClassFile | None, was_parsed: bool, failure: JavaObject | None = None) -> Step:
    if file is None:
        return step("format", "JVMS 4.8", "its bytes were refused", failure)
    version = f"{file.major_version}.{file.minor_version}"
    if not loader.vm.classes.verifies(loader):
        outcome, text = "skipped", f"skipped, since {_why_unverified(loader)}"
    elif was_parsed:
        outcome, text = "done", f"a well-formed class file of version {version}"
    else:
        outcome, text = "cached", f"a well-formed class file of version {version} (the cache's verdict on these bytes)"
    return step("format", "JVMS 4.8", text, outcome=outcome, version=version)


def derivation(file: ClassFile, loader: Loader, source: str, failure: JavaObject | None = None) -> Step:
    superclass, interfaces = file.super_name and dotted(file.super_name), list(map(dotted, file.interface_names))
    text = f"{loader_name(loader)} {'could not define' if failure else 'defined'} it from {source}"
    return step("derivation", "JVMS 5.3.5", text, failure, superclass=superclass, interfaces=interfaces)


def structure_check(klass: JavaClass) -> Step:
    if not klass.superclass:
        return step("structure", "JVMS 5.3.5", "it has no supertype to check")
    if not klass.vm.classes.checks_supertypes(klass.loader):
        text = "skipped, since the boot loader is trusted"
        return step("structure", "JVMS 5.3.5", text, outcome="skipped", unlike_hotspot=AT_BOOT_SUPERTYPES)
    return step("structure", "JVMS 5.3.5", "it may have these supertypes, and overrides no final method")


def bytecode_check(event: VerificationEnded, needed: dict[str, bool]) -> Step:
    """`needed` has the classes that the verifier looked at, and whether each was loaded for that."""
    version = event.file.major_version
    section, way = ("4.10.1", "type checking") if version >= _VERSION_WITH_STACK_MAPS else ("4.10.2", "type inference")
    if version == _VERSION_WITH_STACK_MAPS:
        section, way = "4.10", "type checking, with type inference to fall back on"
    subject = "its code" if event.file is event.klass.pool.file else "an agent's new code"
    text = f"{subject} {'failed' if event.failure else 'passed'} {way}"
    if event.failure and event.failure.vm_class.name not in ("java/lang/VerifyError", "java/lang/ClassFormatError"):
        text = f"{subject} could not be verified"
    return step(
        "bytecode",
        f"JVMS {section}",
        text + " (the cache's verdict, once what it assumed of other classes was checked)" * event.was_cached,
        event.failure,
        outcome="cached" if event.was_cached else "done",
        consulted=list(needed),
        loaded=[name for name, was_loaded in needed.items() if was_loaded],
    )


def linking(klass: JavaClass) -> list[Step]:
    """Those that are left to tell once it is linked."""
    skipped = []
    if not klass.vm.classes.verifies(klass.loader):
        skipped = [step("bytecode", "JVMS 4.10", f"skipped, since {_why_unverified(klass.loader)}", outcome="skipped")]
    statics = [_prepared(each) for each in klass.fields.values() if each.is_static]
    text = "its static fields got their first values" if statics else "it has no static field"
    references = step("references", "JVMS 5.4.3", "each is checked at first use: that it exists, and may be accessed")
    if calls_object_constructor(klass):
        references["unlike_hotspot"] = AT_OBJECT_CONSTRUCTOR
    return [*skipped, step("preparation", "JVMS 5.4.2", text, statics=statics), references]


def definition(klass: JavaClass, source: str, was_parsed: bool) -> list[Step]:
    file, loader = klass.pool.file, klass.loader
    if not is_made_by_the_vm(klass):
        return [format_check(loader, file, was_parsed), derivation(file, loader, source), structure_check(klass)]
    text = "skipped, since the VM assembled it"
    return [
        step("format", "JVMS 4.8", text, outcome="skipped"),
        derivation(file, loader, source),
        structure_check(klass),
        step("bytecode", "JVMS 4.10", text, outcome="skipped"),
        step("references", "JVMS 5.4.3", "those that it needs were resolved as the VM assembled it", outcome="skipped"),
    ]


def failed_linking(klass: JavaClass, failure: JavaObject) -> Step:
    """Where it was not the class's own code that failed."""
    for supertype in filter(None, (klass.superclass, *klass.interfaces)):
        if supertype.state == LOADED:
            return step("linking", "JVMS 5.4", f"its supertype {supertype.java_name} could not be linked", failure)
    return step("preparation", "JVMS 5.4.2", "the loading constraints for its methods could not be met", failure)


def _static(field: Field, value: Any) -> dict[str, Any]:
    return {"name": field.name, "type": source_name(field.descriptor), "value": value_text(value, field.descriptor)}


def _prepared(field: Field) -> dict[str, Any]:
    is_constant = "ConstantValue" in field.attributes
    value = field.value if is_constant else DEFAULT_VALUES[field.descriptor[0]]
    return {**_static(field, value), "is_constant": is_constant}


def trigger(event: InitialisationStarted, causes: list[str]) -> Step:
    at, thread = [each.removeprefix("at ") for each in causes[1:]], thread_name(event.klass.vm)
    return step("trigger", "JVMS 5.5", causes[0], trigger=event.trigger, at=at, thread=thread)


def initialisation(klass: JavaClass, was_entered: bool, failure: JavaObject | None) -> Step:
    if not was_entered:
        text = "a supertype could not be initialised, so the class is erroneous"
    elif failure:
        text = "its static initialiser threw, so the class is erroneous"
    else:
        text = "its static initialiser returned" if "<clinit>()V" in klass.methods else "it has no static initialiser"
    statics = [_static(each, each.value) for each in klass.fields.values() if each.is_static]
    return step("initialisation", "JVMS 5.5", text, failure, statics=[] if is_made_by_the_vm(klass) else statics)
