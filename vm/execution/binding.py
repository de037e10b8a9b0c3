"""Binding the names in translated code, each at the moment that its instruction first runs.

Translated code has a link name (see `ir.names`) for each: `static12(...)`, `this.field7`, `class3`.

- A global name that is still unbound falls through to `Bindings.__missing__`, which resolves and binds it.
- An attribute name starts as a placeholder that every object has. Using it resolves the reference, and writes the
  real slot or selector over the placeholder among the running code's names.

Either way, the second execution is plain Python, which CPython specialises.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from pyjava.vm.classes.array_classes import array_class_of
from pyjava.vm.classes.initialisation import initialise_class
from pyjava.vm.classes.java_class import INITIALISED
from pyjava.vm.classes.resolution import INCOMPATIBLE, is_polymorphic
from pyjava.vm.classes.selection import select_special
from pyjava.vm.classfile.opcodes import ARRAY_TYPES
from pyjava.vm.execution.bodies import Body
from pyjava.vm.execution.dispatch import selector_for
from pyjava.vm.execution.handover import handover
from pyjava.vm.execution.instructions import class_to_instantiate, field_operand, method_operand
from pyjava.vm.heap.objects import JavaObject, Thrown
from pyjava.vm.host.code import CodeObject, labelled, make_function, names_of, overwrite_name
from pyjava.vm.host.frames import JavaBuiltins, calling_frame, java_code_of
from pyjava.vm.ir.names import DIRECT_CALLS, HOT_FLAG, OWN_CLASS, Form, Use, split_call_site_number, split_link_name

if TYPE_CHECKING:
    from pyjava.vm.classes.constant_pool import ConstantPool
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classes.members import Function, Method


def bindings_of(pool: ConstantPool) -> Bindings:
    if pool.bindings is None:
        with pool.owner.vm.classes.lock:
            if pool.bindings is None:
                pool.bindings = Bindings(pool)
    return pool.bindings


class Bindings(JavaBuiltins):
    """CPython specialises a global only in an exact dict, so that is separate, and this is its `__builtins__`."""

    __slots__ = ("attributes", "baseline", "bound_methods", "globals", "pool", "unfinished", "vm", "watches")

    def __init__(self, pool: ConstantPool) -> None:
        super().__init__()
        self.vm = pool.owner.vm
        self.pool = pool
        # A handler may start with no stack left to resolve a name with.
        self.globals: dict[str, Any] = {
            "__builtins__": self,
            "Exception": self.vm.exceptions.catchable,
            "stack": self.vm.stack,
        }
        self.attributes: dict[str, str] = {}  # the slot or selector of each attribute name resolved so far
        self.baseline: Any = None  # tier 2's record of the class's baseline code, and of the names that it has linked
        self.watches: Any = None  # the stepper's record of each method that has checkpoints, by its index
        self.bound_methods: dict[Method, set[str]] = {}
        # Names whose class is still being initialised. They stay unbound, so that other threads wait.
        self.unfinished: dict[str, tuple[JavaClass, Any]] = {}

    def link_function(
        self,
        version: Method | Body,
        code: CodeObject,
        attribute_positions: tuple[int, ...],
        offsets: tuple[int, ...],
        array_operands: dict[int, tuple[str, str | int]],
        form: Form,
    ) -> Function:
        names = names_of(code)
        linked = list(names)
        for position in attribute_positions:
            linked[position] = self.attributes.get(names[position]) or _placeholder(position)
        method = version.method if isinstance(version, Body) else version
        code = labelled(code, tuple(linked), method.name, method.owner.name)
        self.declare(Body(version, code, offsets, names, array_operands, form))
        return make_function(code, self.globals)

    def __missing__(self, name: str) -> Any:
        if name in self.unfinished:
            klass, value = self.unfinished[name]
            if klass.initialising_thread is self.vm.threads.current():
                return value
        support = self.vm.execution.support.get(name)
        if support is not None:
            self.globals[name] = support
            return support
        if name.startswith(HOT_FLAG):
            return self.globals.setdefault(name, False)
        if name == OWN_CLASS:
            return self.globals.setdefault(name, self.pool.owner.mirror)
        use, index = split_link_name(name)
        if use in DIRECT_CALLS:

            def link_and_call(*arguments: Any) -> Any:  # Python loads a callee before its arguments, and Java after
                items = list(arguments)
                del arguments
                return handover(len(items))(self.link_call(name, use, index), items)

            return link_and_call
        with self.vm.stack:
            return self._link_value(name, use, index)

    def _link_value(self, name: str, use: Use, index: int) -> Any:
        pool = self.pool
        value: Any
        if use == "constant":
            value = pool.constant_at(index)
        elif use == "class":
            value = pool.class_at(index)
        elif use == "new":
            klass = class_to_instantiate(pool, index)
            initialise_class(klass, "new")
            return self._bind_once_initialised(name, klass, klass.allocator())
        elif use in ("getstatic", "putstatic", "initstatic"):
            writer = None if use == "getstatic" else java_code_of(calling_frame(2)).method.name
            field = field_operand(pool, index, True, writer)
            initialise_class(field.owner, "getstatic" if writer is None else "putstatic")
            return self._bind_once_initialised(name, field.owner, field)
        elif use == "anewarray":
            value = array_class_of(pool.class_at(index)).allocator()
        elif use == "newarray":
            value = array_class_of(self.vm.classes.primitives[ARRAY_TYPES[index]]).allocator()
        else:
            raise KeyError(name)
        self.globals[name] = value
        return value

    def _bind_once_initialised(self, name: str, klass: JavaClass, value: Any) -> Any:
        if klass.state == INITIALISED:
            self.globals[name] = value
            self.unfinished.pop(name, None)
        else:
            self.unfinished[name] = klass, value
        return value

    def link_call(self, name: str, use: Use, index: int) -> Function:
        pool = self.pool
        with self.vm.stack:
            if use == "dynamic":
                function = pool.resolve_once(
                    name, lambda: self.vm.call_sites.link_dynamic(pool, *split_call_site_number(index))
                )
            elif use == "checked":
                function = _checking_receiver(pool.owner, self.direct_callee("special", index))
            else:
                method = self.direct_callee(use, index)
                if not is_polymorphic(method):
                    return self._bind_method(name, method)
                function = pool.resolve_once(name, lambda: self.vm.call_sites.link_polymorphic(pool, index, method))
            self.globals[name] = function
            return function  # type: ignore[no-any-return]

    def direct_callee(self, use: Use, index: int) -> Method:
        """The method behind a call that needs no selection by receiver."""
        pool = self.pool
        if use == "special":
            return select_special(pool.owner, pool.class_at(pool.entries[index][1]), method_operand(pool, index, use))
        return method_operand(pool, index, use) if use == "static" else pool.method_at(index)

    def _bind_method(self, name: str, method: Method) -> Function:
        if method.is_static:
            initialise_class(method.owner, "invokestatic")
        function = method.entry()
        self.bound_methods.setdefault(method, set()).add(name)
        if method.is_static:
            self._bind_once_initialised(name, method.owner, function)
        else:
            self.globals[name] = function
        if method.function is not function:  # replaced meanwhile
            self.unbind(method)
        return function

    def is_linked(self, name: str) -> bool:
        is_linked_by_tier1 = name in self.globals or name in self.attributes or name in self.unfinished
        return is_linked_by_tier1 or bool(self.baseline and name in self.baseline.linked)

    def unbind(self, method: Method) -> None:
        for name in tuple(self.bound_methods.get(method, ())):
            self.globals.pop(name, None)
            self.unfinished.pop(name, None)

    def link_attribute(self, body: Body, position: int) -> str:
        """Resolve the attribute name at `position` in a body's code, and make the code use the result."""
        name = body.names[position]
        linked = self.attributes.get(name)
        if linked is None:
            use, index = split_link_name(name)
            with self.vm.stack:
                linked = self.attributes[name] = self.resolve_attribute(use, index, body.method)
        overwrite_name(body.code, position, linked)
        return linked

    def resolve_attribute(self, use: Use, index: int, user: Method) -> str:
        pool = self.pool
        if use in ("virtual", "interface"):
            return selector_for(method_operand(pool, index, use), pool.class_at(pool.entries[index][1]))
        return sys.intern(field_operand(pool, index, False, None if use == "field" else user.name).slot)


class Placeholder:
    """The attribute that stands at one position of any code's names until that reference is resolved."""

    __slots__ = ("position",)

    def __init__(self, position: int) -> None:
        self.position = position

    def __get__(self, target: JavaObject | None, _: type | None = None) -> Any:
        body = java_code_of(calling_frame())
        if body is None:  # Python's own introspection
            return self
        bindings, (use, index) = body.pool.bindings, split_link_name(body.names[self.position])
        if use == "field":
            return getattr(target, bindings.link_attribute(body, self.position))

        def link_and_call(*arguments: Any) -> Any:  # after the arguments have been evaluated
            function = getattr(type(target), bindings.link_attribute(body, self.position), None)
            if function is None:
                assert target is not None
                raise missing_interface(body.pool.class_at(body.pool.entries[index][1]), target)
            items = [target, *arguments]
            del arguments
            return handover(len(items))(function, items)

        return link_and_call

    def __set__(self, target: JavaObject, value: Any) -> None:
        body = java_code_of(calling_frame())
        setattr(target, bindings_of(body.pool).link_attribute(body, self.position), value)


def _checking_receiver(interface: JavaClass, method: Method) -> Function:
    """For an `invokespecial` in an interface, whose receiver may be of any class."""

    def check_and_call(receiver: JavaObject, *arguments: Any) -> Any:
        if interface not in receiver.vm_supertypes:
            raise interface.vm.exceptions.new(
                "java/lang/IllegalAccessError",
                f"Receiver class {receiver.vm_class.java_name} must be the current class or a subtype of interface "
                f"{interface.java_name}",
                supplier=receiver.vm_class,
            )
        return method.entry()(receiver, *arguments)

    check_and_call.checks_receiver = interface, method  # type: ignore[attr-defined]  # for machine code to do itself
    return check_and_call


def missing_interface(interface: JavaClass, receiver: JavaObject) -> Thrown:
    message = f"Class {receiver.vm_class.java_name} does not implement the requested interface {interface.java_name}"
    return interface.vm.exceptions.new(INCOMPATIBLE, message, supplier=receiver.vm_class)


PLACEHOLDER_PREFIX = "vm_unresolved"
_PLACEHOLDERS: list[str] = []  # they hold no state of any VM
_PLACEHOLDER_BATCH = 256  # adding attributes to the root class slows every class for a moment


def _placeholder(position: int) -> str:
    while position >= len(_PLACEHOLDERS):
        first = len(_PLACEHOLDERS)
        names = [sys.intern(f"{PLACEHOLDER_PREFIX}{each}") for each in range(first, first + _PLACEHOLDER_BATCH)]
        for each, name in enumerate(names, first):
            setattr(JavaObject, name, Placeholder(each))
        _PLACEHOLDERS[first : first + _PLACEHOLDER_BATCH] = names
    return _PLACEHOLDERS[position]
