"""VirtualMachine.RedefineClasses: hot swap."""

from __future__ import annotations

from pyjava.vm.agents.redefinition import is_modifiable
from pyjava.vm.agents.transformation import Agents
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.debug.jdwp.commands import virtual_machine
from pyjava.vm.debug.jdwp.commands.table import command
from pyjava.vm.debug.jdwp.constants import Error, Refusal, require
from pyjava.vm.debug.jdwp.session import Session
from pyjava.vm.heap.objects import Thrown
from pyjava.vm.heap.strings import text_of

# By the end of the message of an UnsupportedOperationException, and otherwise by the class of the error.
_CHANGES = {
    "add a method": Error.ADD_METHOD_NOT_IMPLEMENTED,
    "delete a method": Error.DELETE_METHOD_NOT_IMPLEMENTED,
    "(add/remove fields)": Error.SCHEMA_CHANGE_NOT_IMPLEMENTED,
    "superclass or interfaces": Error.HIERARCHY_CHANGE_NOT_IMPLEMENTED,
    "class modifiers": Error.CLASS_MODIFIERS_CHANGE_NOT_IMPLEMENTED,
    "method modifiers": Error.METHOD_MODIFIERS_CHANGE_NOT_IMPLEMENTED,
    "PermittedSubclasses attribute": Error.CLASS_ATTRIBUTE_CHANGE_NOT_IMPLEMENTED,
}
_FAILURES = {
    "java/lang/UnsupportedClassVersionError": Error.UNSUPPORTED_VERSION,
    "java/lang/ClassFormatError": Error.INVALID_CLASS_FORMAT,
    "java/lang/NoClassDefFoundError": Error.NAMES_DONT_MATCH,
    "java/lang/OutOfMemoryError": Error.OUT_OF_MEMORY,
}


@command(virtual_machine.SET, 18)
def redefine_classes(session: Session, definitions: list[tuple[JavaClass, bytes]]) -> None:
    require(all(is_modifiable(klass) for klass, _ in definitions), Error.INVALID_CLASS)
    try:
        session.vm.state(Agents).redefine_classes(list(definitions))
    except Thrown as thrown:
        message = text_of(thrown.throwable.detailMessage) if thrown.throwable.detailMessage else ""
        errors = [error for ending, error in _CHANGES.items() if message.endswith(ending)]
        errors += [error for name, error in _FAILURES.items() if thrown.is_a(name)]
        raise Refusal(errors[0] if errors else Error.FAILS_VERIFICATION) from None
