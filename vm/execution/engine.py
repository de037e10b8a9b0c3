"""What decides, in one VM, which code a method runs: its natives, its replacements and tier 2."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Protocol
from weakref import WeakSet, ref

from pyjava.vm.execution.alterations import Alterations
from pyjava.vm.execution.functions import bind_method
from pyjava.vm.execution.support import support_functions

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.execution.machine_forms import MachineForm
    from pyjava.vm.host.frames import PythonFrame
    from pyjava.vm.ir.names import Form
    from pyjava.vm.machine import Machine


class Natives(Protocol):
    def find(self, method: Method) -> Function | None:
        """The function of a native method, or an intrinsic that replaces a method's bytecode."""

    def declares(self, method: Method) -> bool:
        """Whether `find` may have one. This and the rest run no Java code."""

    def lists(self, method: Method) -> bool:
        """The same, even while its intrinsic has to step aside."""

    def machine_form(self, method: Method) -> MachineForm | None: ...


class Compiler(Protocol):
    """All that the packages below tier 2 know of it."""

    def first_called(self, method: Method) -> None:
        """The method has just got its function."""

    def loop_entry(self, frame: PythonFrame, offset: int) -> Callable[[], Any] | None:
        """What runs the rest of a tier 1 frame that is at the top of a loop, if anything does yet."""

    def forget(self, method: Method) -> None:
        """The method has been given other code."""

    def withdraw_all(self) -> None:
        """Calls go to tier 1, and frames of guarded methods do at their next checkpoints."""

    def initialisation_ended(self, klass: JavaClass) -> None:
        """Its thread no longer has it to itself."""

    def forget_types(self) -> None:
        """Let go of what could keep a class from being unloaded."""

    def forget_lost_threads(self) -> None:
        """In a forked child."""

    def sites_of(self, ident: int, at_once: bool = False) -> Iterator[tuple[JavaFrame, ...] | None]:
        """The Java frames of each of a thread's frames of machine code, innermost first. None ends each stretch."""

    def locks_of(self, ident: int) -> list[tuple[tuple[JavaFrame, ...], list[int]]]:
        """The same, each with the addresses of the objects that it has locked, outermost first, and then junk."""

    def words_of(self, ident: int) -> list[tuple[tuple[JavaFrame, ...], bytes]]:
        """The same, each with the stack's memory that is nearest to it, where its variables may be."""


class Stepping(Protocol):
    """All that the packages below `debug` know of its stepper."""

    has_claims: bool  # whether `claims` may hold for any method

    def claims(self, method: Method) -> bool:
        """Whether it must run its own bytecode, in tier 1."""

    def translated(self, method: Method) -> Function:
        """A new function for that, in the form that is needed."""

    def adopt(self, function: Function) -> Function:
        """Make a new function's checkpoints work, if it has any."""

    def has_stopped(self, frame: PythonFrame) -> bool:
        """Whether what the frame is calling is a watcher, and so none of its instructions."""


class Execution:
    bind = staticmethod(bind_method)

    def __init__(self, vm: Machine, natives: Natives) -> None:
        self.natives = natives
        self.native_prefixes: dict[object, list[str]] = {}  # with which agents have renamed native methods
        self.replaced_methods: WeakSet[Method] = WeakSet()  # those that run a function of someone else's
        self.alterations = Alterations(vm)
        self.expects_redefinition = False
        self.is_profiled = False  # optimised code then polls often enough to tell which method took the time
        self.compiler: Compiler | None = None  # once something is hot
        self.stepper: Stepping | None = None  # once something may be watched
        self.form: Form = "plain"  # of methods that the stepper does not claim, in both tiers
        self.stays_in_tier1 = False  # while a debugger is attached
        # Gives a function that runs machine code from an earlier run, to take the place of a translation.
        self.kept_function: Callable[[Method], Function | None] | None = None
        # Those that were on the stack at a `System.gc()`. Only tier 1 keeps a variable for exactly as long as HotSpot.
        self.collecting_methods: WeakSet[Method] = WeakSet()
        # Samples of the methods that C code calls. Short ones are never seen on a stack, as the thread is seen in C.
        self.called_by_c: deque[ref[Method]] = deque(maxlen=64)
        self.helper_processes: set[int] = set()  # the VM's own children, which Java code does not see
        self.support = support_functions(vm)

    def prefixes(self) -> list[str]:
        """Of a native method's name, outermost first."""
        return [prefix for prefixes in self.native_prefixes.values() for prefix in prefixes][::-1]

    def unprefixed(self, name: str) -> str:
        for prefix in self.prefixes():
            name = name.removeprefix(prefix)
        return name
