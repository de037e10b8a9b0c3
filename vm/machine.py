"""One Java virtual machine: its parts, and the calls that natives and launchers make into it."""

from __future__ import annotations

from _thread import RLock
from array import array
from collections.abc import Callable, Iterable
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

from pyjava.vm.cache.classes import ClassCache
from pyjava.vm.cache.store import Store
from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.boot_loading import BootClassPath
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.loader import Loader, loader_of
from pyjava.vm.classes.loading import load_class
from pyjava.vm.classes.modules import Module
from pyjava.vm.classes.resolution import look_up_method
from pyjava.vm.classes.selection import select_method
from pyjava.vm.events import Events, LinkageFailed
from pyjava.vm.exceptions.implicit import throwable_for
from pyjava.vm.execution.allocators import make_allocator, python_type_of
from pyjava.vm.execution.functions import Natives, bind_method
from pyjava.vm.execution.support import support_functions
from pyjava.vm.heap.objects import JavaArray, JavaObject, JavaString, Thrown
from pyjava.vm.host.stack import StackDepth
from pyjava.vm.image.home import find_java_home
from pyjava.vm.invoke.call_sites import CallSites
from pyjava.vm.memory.accounting import Heap
from pyjava.vm.threads.monitors import Monitors
from pyjava.vm.threads.threads import Threads
from pyjava.vm.well_known import Release

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.heap.strings import Strings
    from pyjava.vm.options import VmOptions
    from pyjava.vm.threads.java_thread import JavaThread
    from pyjava.vm.tier2.policy.scheduler import Jit

State = TypeVar("State")
ClassTransformer = Callable[[Loader, str | None, bytes, JavaObject | None], tuple[bytes, bytes]]


class Machine:
    """Creating one runs no Java code: add listeners, then call `boot.start` on the thread that will be main."""

    strings: Strings  # once the core classes are loaded

    def __init__(self, options: VmOptions, natives: Natives) -> None:
        self.options = options
        self.natives = natives
        self.home = find_java_home(options.java_home)
        self.release = Release(self.home.feature)
        self.cache = ClassCache(Store(options.cache_directory))
        self.events = Events()
        self.catchable: Any = (
            (Exception, *options.interruptions) if options.interruptions else Exception
        )  # by Java code
        self._states: dict[Callable[[Machine], Any], Any] = {}

        self.class_lock = RLock()  # guards the records of classes; never held while Java code runs
        self.serials = count()
        self.loaders: WeakSet[Loader] = WeakSet()
        self.boot_loader = Loader(self, None)
        self.boot_path = BootClassPath(self)
        self.java_base = Module("java.base", self.boot_loader)
        self.modules_are_defined = False
        self.primitives: dict[str, JavaClass] = {}  # by descriptor, void included
        self.derivations: set[tuple[int, int, str]] = set()  # (thread, loader, name) whose supertypes are loading
        self.initialisation_waiters: dict[JavaThread, JavaClass] = {}
        self.transform_class: ClassTransformer | None = None  # an agent's view of each class file
        self.native_prefixes: dict[object, list[str]] = {}  # with which agents have renamed native methods
        self.replaced_methods: WeakSet[Method] = WeakSet()  # those that run a function of someone else's
        self.expects_redefinition = False
        self.jit: Jit | None = None  # tier 2, once something is hot
        self.on_translated: Callable[[Method], None] | None = None
        self._opaque_type: type[JavaObject] | None = None

        self.stack = StackDepth()
        self.heap = Heap(self)
        self.threads = Threads(self)
        self.monitors = Monitors(self)
        self.call_sites = CallSites(self)
        self.support = support_functions(self)

    def state(self, create: Callable[[Machine], State]) -> State:
        """This VM's one `create(vm)`, where natives keep what C keeps in statics. Its `close`, if any, is called."""
        if create not in self._states:
            self._states.setdefault(create, create(self))
        return self._states[create]  # type: ignore[no-any-return]

    def close(self) -> None:
        """Save the cache and release what the VM holds of the process. Its threads must have stopped."""
        for state in reversed(list(self._states.values())):
            if hasattr(state, "close"):
                state.close()
        self.cache.close()
        if not self.options.owns_process:  # the launcher's daemon threads may still be unwinding
            self.boot_path.close()
            self.home.close()

    # Classes

    def boot_class(self, name: str) -> JavaClass:
        return self.boot_loader.classes.get(name) or load_class(self.boot_loader, name)

    def initialised(self, klass: JavaClass | str) -> JavaClass:
        """Here and below, a name stands for the boot loader's class."""
        if isinstance(klass, str):
            klass = self.boot_class(klass)
        initialise_class(klass)
        return klass

    def loader(self, java_object: JavaObject | None) -> Loader:
        return loader_of(self, java_object)

    def loaded_classes(self) -> list[JavaClass]:
        """Every class and interface that has not been unloaded."""
        with self.class_lock:
            return [klass for loader in self.loaders for klass in loader.defined]

    def verifies(self, loader: Loader) -> bool:
        if loader.is_for_reflection:
            return False
        return self.options.verify == "all" or (self.options.verify == "remote" and loader.object is not None)

    def bind_method(self, method: Method) -> Function:
        return bind_method(method)

    def make_allocator(self, klass: JavaClass) -> Function:
        return make_allocator(klass)

    # Calls into Java. Each raises `Thrown` for whatever the Java code throws.

    def invoke(self, method: Method, *arguments: Any) -> Any:
        """Run exactly this method, with no selection and no initialisation."""
        try:
            return method.entry()(*arguments)
        except Thrown:
            raise
        except self.catchable as error:
            throwable = throwable_for(self, error)
        raise Thrown(throwable)

    def call_static(self, klass: JavaClass | str, signature: str, *arguments: Any) -> Any:
        return self.invoke(self._method(self.initialised(klass), signature), *arguments)

    def call(self, receiver: JavaObject, signature: str, *arguments: Any) -> Any:
        """Call an instance method by name + descriptor, as the receiver's class implements it."""
        klass = receiver.vm_class
        method = self._method(klass, signature)
        return self.invoke(select_method(klass, method) if method.owner.is_interface else method, receiver, *arguments)

    def _method(self, klass: JavaClass, signature: str) -> Method:
        method = look_up_method(klass, signature)
        if method is None:
            raise self.error("java/lang/NoSuchMethodError", f"{klass.java_name}.{signature}")
        return method

    # Objects

    def allocate(self, klass: JavaClass | str) -> JavaObject:
        """A zeroed instance, with no constructor run."""
        return self.initialised(klass).allocator()()  # type: ignore[no-any-return]

    def new(self, klass: JavaClass | str, descriptor: str = "()V", *arguments: Any) -> JavaObject:
        created = self.allocate(klass)
        self.invoke(self._method(created.vm_class, "<init>" + descriptor), created, *arguments)
        return created

    def error(
        self, klass: JavaClass | str, message: str | None = None, cause: JavaObject | None = None, **subjects: Any
    ) -> Thrown:
        """A new throwable, ready to raise. With `subjects` it is a failure to link, which listeners are told of."""
        with self.stack:
            if message is None:
                throwable = self.new(klass)
            else:
                throwable = self.new(klass, "(Ljava/lang/String;)V", self.string(message))
        if cause:
            throwable.cause = cause
        if subjects and self.events.listeners:
            with self.stack.extended():
                self.events.report(LinkageFailed(throwable, subjects))
        return Thrown(throwable)

    def string(self, text: str) -> JavaString:
        return self.strings.new(text)

    def array_of(self, component: JavaClass | str, items: Iterable[Any]) -> JavaArray:
        """An array of these Java values. A component of one letter is a primitive's descriptor."""
        if isinstance(component, str):
            component = self.primitives.get(component) or self.boot_class(component)
        created: JavaArray = array_class_of(component).allocator()(0)
        created.data.extend(items)
        return created

    def string_array(self, texts: Iterable[str | None]) -> JavaArray:
        return self.array_of("java/lang/String", [None if text is None else self.string(text) for text in texts])

    def byte_array(self, content: bytes) -> JavaArray:
        self.heap.debit(len(content))
        created: JavaArray = array_class_of(self.primitives["B"]).instance_type()()
        created.data = array("b", content)
        return created

    def opaque(self, value: object) -> JavaObject:
        """A plain Object that carries `value` as its `vm_peer`, for the library to hand back later."""
        if self._opaque_type is None:
            root = self.boot_class("java/lang/Object")
            root.allocator()
            self._opaque_type = type("opaque", (python_type_of(root),), {"__slots__": ("vm_peer",)})
        carrier = self._opaque_type()
        carrier.vm_peer = value
        return carrier
