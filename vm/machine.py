"""One Java virtual machine, as a directory of its parts. Each part keeps its own state and does its own work."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from pyjava.vm.cache.classes import ClassCache
from pyjava.vm.cache.store import DEFAULT_SIZE, Store
from pyjava.vm.classes.method_area import MethodArea
from pyjava.vm.events import Events
from pyjava.vm.exceptions.throwing import Exceptions
from pyjava.vm.execution.calls import Calls
from pyjava.vm.execution.engine import Execution, Natives
from pyjava.vm.execution.objects import Objects
from pyjava.vm.heap.heap import Heap
from pyjava.vm.host.build import check_build
from pyjava.vm.host.cgroups import Container
from pyjava.vm.host.stack import StackDepth
from pyjava.vm.image.home import find_java_home
from pyjava.vm.invoke.call_sites import CallSites
from pyjava.vm.memory.accounting import Memory
from pyjava.vm.threads.monitors import Monitors
from pyjava.vm.threads.threads import Threads
from pyjava.vm.well_known import Release

if TYPE_CHECKING:
    from pyjava.vm.heap.strings import Strings
    from pyjava.vm.options import VmOptions

State = TypeVar("State")


class Machine:
    """Creating one runs no Java code: add listeners, then call `boot.start` on the thread that will be main."""

    strings: Strings  # once the core classes are loaded

    def __init__(self, options: VmOptions, natives: Natives) -> None:
        check_build()
        self._states: dict[Callable[[Machine], Any], Any] = {}
        self.options = options
        self.home = find_java_home(options.java_home)
        self.release = Release(self.home.feature)
        self.cache = ClassCache(Store(options.cache_directory, options.cache_size or DEFAULT_SIZE))
        self.container = Container(bool(options.flags.get("UseContainerSupport", True)))
        self.events = Events()
        self.stack = StackDepth()
        self.classes = MethodArea(self)
        self.heap = Heap(self)
        self.threads = Threads(self)
        self.memory = Memory(self)
        self.monitors = Monitors(self)
        self.exceptions = Exceptions(self)
        self.execution = Execution(self, natives)
        self.calls = Calls(self)
        self.objects = Objects(self)
        self.call_sites = CallSites(self)

    def state(self, create: Callable[[Machine], State]) -> State:
        """This VM's one `create(vm)`: a part that is made on demand. Its `close`, if it has one, is called."""
        if create not in self._states:
            self._states.setdefault(create, create(self))
        return self._states[create]  # type: ignore[no-any-return]

    def states(self) -> list[Any]:
        """Those that have been made, oldest first."""
        return list(self._states.values())

    def close(self) -> None:
        """Save the cache and release what the VM holds of the process. Its threads must have stopped."""
        for state in reversed(self.states()):
            if hasattr(state, "close"):
                state.close()
        self.memory.close()
        self.heap.native.close()
        self.cache.close()
        if not self.options.owns_process:  # the launcher's daemon threads may still be unwinding
            self.classes.boot_path.close()
            self.home.close()
            self.classes.clear_static_fields()
