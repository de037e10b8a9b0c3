"""What one VM keeps for native code, from its first library on."""

from __future__ import annotations

import ctypes
import os
from _thread import RLock
from array import array
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn
from weakref import WeakSet, WeakValueDictionary

from pyjava.vm.host.address_space import NoLlvm, NoRoom, no_library_at_work
from pyjava.vm.host.code import retain
from pyjava.vm.host.locks import hold_across_forks
from pyjava.vm.native import crashes
from pyjava.vm.native.bridge import OWNER, Bridge, Callback
from pyjava.vm.native.environment import Environment
from pyjava.vm.native.handles import GLOBAL, WEAK, SharedTable, WeakTable
from pyjava.vm.native.java_vm import invocation_table
from pyjava.vm.native.jni.buffers import Loan
from pyjava.vm.native.jni.checks import Checks, checked_caller
from pyjava.vm.native.jni.table import function_table
from pyjava.vm.native.registers import POINTER, REFERENCE, plan, words_for
from pyjava.vm.threads.frames import printed_stack

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine


_shared: list[tuple[Bridge, array[int], array[int]]] = []  # the bridge and both function tables, once they are made
_lock = RLock()
hold_across_forks(_lock)


class NativeInterface:
    """`address` is its JavaVM."""

    def __init__(self, vm: Machine) -> None:
        self.vm = vm
        self.bridge, self._table, invocations = _process_wide(vm)
        self.is_checked = bool(vm.options.flags.get("CheckJNICalls"))
        self.globals, self.weak_globals = SharedTable(GLOBAL, self.is_checked), WeakTable(WEAK, self.is_checked)
        self.lent: dict[int, Loan] = {}  # copies of arrays and strings, by address
        self.checked_ids: WeakValueDictionary[int, Any] = WeakValueDictionary()
        self.callbacks: dict[int, Callback] = {}  # those that lead into this VM, by address
        self._environments: WeakSet[Environment] = WeakSet()
        self._words = array("Q", [invocations.buffer_info()[0], id(self)])
        self.address = self._words.buffer_info()[0]
        vm.threads.end_process = _exit_as_c_does
        crashes.watched.add(vm)

    def environment(self) -> Environment:
        """The current thread's."""
        thread = self.vm.threads.current()
        if thread.environment is None:
            with self.vm.stack.extended():
                crashes.prepare_thread()
                thread.environment = Environment(self, self._table, Checks() if self.is_checked else None)
                self._environments.add(thread.environment)
        return thread.environment  # type: ignore[no-any-return]

    def global_references(self) -> list[Any]:
        """What they keep alive. A vacant one is None."""
        return list(self.globals.items)

    def caller(self, kinds: str, result: str, takes_env: bool = True) -> Callable[..., Any]:
        """As `Bridge.caller`, for a function that may use JNI. The kinds leave out a JNIEnv that it takes first."""
        words = words_for(POINTER * takes_env + kinds)[takes_env:]
        if self.is_checked:
            return checked_caller(self.bridge, kinds, result, words)
        conclude = Environment.conclude_with_object if result == REFERENCE else Environment.conclude
        return self.bridge.caller(plan(kinds, result, words), conclude)

    def call(self, function: int, result: str, *pointers: int) -> Any:
        """For one that is no native method, such as JNI_OnLoad."""
        call = self.caller(POINTER * len(pointers), result, takes_env=False)
        return call(self.environment().address, function, *pointers)

    def report(self, heading: str) -> None:
        with self.vm.stack.extended(), suppress(OSError):
            text = "".join([f"{line}\n" for line in (heading, *printed_stack())])
            os.write(self.vm.options.standard_streams[1], text.encode(errors="replace"))

    def abort(self, message: str) -> NoReturn:
        """End the VM, with no shutdown hooks."""
        self.report(f"FATAL ERROR in native method: {message}")
        crashes.abort(self.vm)

    def close(self) -> None:
        """C code may go on running, so whatever it can reach stays in place."""
        self._words[OWNER] = id(None)
        retain((self._words, self.lent))
        for environment in list(self._environments):
            environment.close()
        for callback in list(self.callbacks.values()):
            callback.lead_nowhere()
        self.vm.heap.native.blocks.clear()  # C code may also have freed some of them


def _exit_as_c_does(status: int) -> None:
    """It runs the libraries' destructors, LLVM's among them."""
    with no_library_at_work():
        ctypes.CDLL(None).exit(status)


def _process_wide(vm: Machine) -> tuple[Bridge, array[int], array[int]]:
    with vm.stack.extended(), _lock:
        try:
            if not _shared:
                bridge = Bridge(vm.cache)
                _shared.append((bridge, function_table(bridge), invocation_table(bridge)))
                retain(_shared)
                crashes.install_handler()
            return _shared[0]
        except (NoLlvm, NoRoom, OSError) as error:
            message = f"pyjava cannot make the code that calls C: {error.__cause__ or error}"
    raise vm.exceptions.new("java/lang/UnsatisfiedLinkError", message)
