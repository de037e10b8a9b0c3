"""Initialisation (JVMS 5.5). The VM's class lock serves as each class's initialisation lock, LC."""

from __future__ import annotations

from pyjava.vm.classes.java_class import BEING_INITIALISED, ERRONEOUS, INITIALISED, LINKED, JavaClass
from pyjava.vm.classes.linking import link_class
from pyjava.vm.classfile.model import ACC_ABSTRACT, ACC_STATIC
from pyjava.vm.events import InitialisationEnded, InitialisationStarted, InitialiserEntered
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.heap.strings import text_of


def initialise_class(klass: JavaClass, trigger: str = "the VM") -> None:
    """On return `klass` is initialised, or this thread is in the middle of initialising it."""
    if klass.state == INITIALISED:
        return
    vm = klass.vm
    with vm.stack:
        link_class(klass)
        if not _claim(klass):
            return
        try:
            _initialise_claimed(klass, trigger)
        except BaseException:
            if klass.state == BEING_INITIALISED:  # stopped from outside, which is no fault of the class
                release_claim(klass, LINKED)
            raise


def _initialise_claimed(klass: JavaClass, trigger: str) -> None:
    vm = klass.vm
    if vm.events.listeners:
        vm.events.report(InitialisationStarted(klass, trigger))
    try:
        _initialise_supertypes(klass)  # step 7
    except Thrown as thrown:
        _finish(klass, thrown.throwable)
        raise
    if vm.events.listeners:
        vm.events.report(InitialiserEntered(klass))
    try:
        if initialiser := klass.methods.get("<clinit>()V"):
            vm.calls.exact(initialiser)  # step 9
    except Thrown as thrown:
        _finish(klass, thrown.throwable)  # step 12
        if thrown.is_a("java/lang/Error"):
            raise
        wrapper = vm.objects.new("java/lang/ExceptionInInitializerError", "(Ljava/lang/Throwable;)V", thrown.throwable)
        raise Thrown(wrapper) from None  # step 11
    _finish(klass, None)  # step 10


def _claim(klass: JavaClass) -> bool:
    """Steps 1 to 6: whether it falls to this thread to initialise the class."""
    vm = klass.vm
    thread = vm.threads.current()
    while True:
        with vm.classes.lock:
            if klass.state == LINKED:  # step 6
                klass.state, klass.initialising_thread = BEING_INITIALISED, thread
                return True
            if klass.state == INITIALISED or klass.initialising_thread is thread:  # steps 3 and 4
                return False
            if klass.state == ERRONEOUS:
                break
            vm.classes.initialisation_waiters[thread] = klass
        thread.block()  # step 2
    message = f"Could not initialize class {klass.java_name}"
    raise vm.exceptions.new(
        "java/lang/NoClassDefFoundError", message, klass.initialisation_failure, erroneous=klass
    )  # step 5


def _initialise_supertypes(klass: JavaClass) -> None:
    if klass.is_interface:
        return
    if klass.superclass:
        initialise_class(klass.superclass, "subclass")
    _initialise_interfaces_with_defaults(klass)


def _initialise_interfaces_with_defaults(klass: JavaClass) -> None:
    for interface in klass.interfaces:
        _initialise_interfaces_with_defaults(interface)
        if interface.state != INITIALISED and _declares_default_method(interface):
            initialise_class(interface, "implementing class")


def _declares_default_method(interface: JavaClass) -> bool:
    return any(
        not each.flags & (ACC_ABSTRACT | ACC_STATIC) and each.name[0] != "<" for each in interface.methods.values()
    )


def _finish(klass: JavaClass, failure: JavaObject | None) -> None:
    vm = klass.vm
    if failure and vm.threads.current().interruption:
        return
    try:
        if failure:
            klass.initialisation_failure = _summarise(failure)
    finally:
        release_claim(klass, ERRONEOUS if failure else INITIALISED)
    if vm.events.listeners:
        vm.events.report(InitialisationEnded(klass, failure))


def release_claim(klass: JavaClass, state: int) -> None:
    vm = klass.vm
    with vm.classes.lock:
        klass.state, klass.initialising_thread = state, None
        if vm.execution.compiler:
            vm.execution.compiler.initialisation_ended(klass)
        for thread in [thread for thread, awaited in vm.classes.initialisation_waiters.items() if awaited is klass]:
            del vm.classes.initialisation_waiters[thread]
            thread.wake()


def _summarise(failure: JavaObject) -> JavaObject | None:
    """The cause of later NoClassDefFoundErrors. As in HotSpot it holds only text, and so keeps no class alive."""
    vm = failure.vm_class.vm
    thread = vm.threads.current().object
    detail = f": {text_of(failure.detailMessage)}" if failure.detailMessage else ""
    message = f'Exception {failure.vm_class.java_name}{detail} [in thread "{text_of(thread.name) if thread else ""}"]'
    try:
        with vm.stack.extended():
            summary = vm.exceptions.new("java/lang/ExceptionInInitializerError", message).throwable
            summary.stackTrace = vm.calls.virtual(failure, "getStackTrace()[Ljava/lang/StackTraceElement;")
    except Thrown:
        return None
    summary.backtrace = None
    return summary
