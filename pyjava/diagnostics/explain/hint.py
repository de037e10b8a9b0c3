"""The one line that a terminal gets without being asked."""

import os
from contextlib import suppress

from pyjava.vm.events import Event, ExceptionUncaught

_HINT = b"To see why linking failed, run again with --explain=linkage\n"


def suggest_explanation(event: Event) -> None:
    if isinstance(event, ExceptionUncaught):
        names = {klass.name for klass in event.throwable.vm_supertypes}
        if "java/lang/LinkageError" in names and "java/lang/ExceptionInInitializerError" not in names:
            with suppress(OSError, ImportError):  # the program may have used up its descriptors
                from pyjava.diagnostics.remedies import remedy_for

                if not remedy_for(event.throwable.vm_class.vm, event.throwable):  # which the launcher prints
                    os.write(2, _HINT)
