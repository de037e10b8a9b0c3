"""The one line that a terminal gets without being asked."""

import os
from contextlib import suppress

from pyjava.vm.events import Event, ExceptionUncaught

_HINT = b"To see why linking failed, run again with --explain=linkage\n"
_KINDS = {"java/lang/LinkageError", "java/lang/ClassNotFoundException", "java/lang/reflect/InaccessibleObjectException"}


def suggest_explanation(event: Event) -> None:
    if isinstance(event, ExceptionUncaught):
        with suppress(OSError, ImportError, MemoryError):  # the program may have used up its descriptors or memory
            from pyjava.diagnostics.remedies import remedy_for, with_causes

            types = [{klass.name for klass in each.vm_supertypes} for each in with_causes(event.throwable)]
            is_linkage = any(each & _KINDS and "java/lang/ExceptionInInitializerError" not in each for each in types)
            if is_linkage and not remedy_for(event.throwable.vm_class.vm, event.throwable):  # which is printed
                os.write(2, _HINT)
