"""The function of a native method that is written in C."""

from __future__ import annotations

from _thread import get_ident
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pyjava.vm.classfile.descriptors import split_method_descriptor
from pyjava.vm.execution.functions import native_function, reimplement
from pyjava.vm.host.code import instantiate
from pyjava.vm.native.entries import entry_of
from pyjava.vm.native.handles import LOCAL
from pyjava.vm.native.registers import CODES, layout, result_word, widened, words_for

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function, Method
    from pyjava.vm.native.interface import NativeInterface

_CALL = """
def call_c(vm, {parameters}):
    env = running[get_ident()].environment or interface.environment()
    function = {function}
    env.note_crossing(env.ident)
    held, outer = env.held, env.base
    base = env.base = len(held)
    try:
        held.extend(({references}))
        answer = call(pack(function, env.landing, {values}))
        if env.checks:
            env.checks.unchecked_call = None
        if env.pending is not None:
            raise env.take_error()
        return {result}
    finally:
        if env.vacant:
            env.end_frame(base, outer)
        else:
            del held[base:]
            env.base = outer
"""


def jni_function(method: Method) -> Function:
    """Nothing is made for calling C until a library has the method."""
    parameters, result = split_method_descriptor(method.descriptor)

    def link_and_call(vm: Any, *arguments: Any) -> Any:
        (entry := entry_of(method)).link()
        from pyjava.vm.native.interface import NativeInterface

        with vm.stack.extended():
            leading = [("Q", "env.address"), ("L", "mirror" if method.is_static else "")]
            call = c_call(
                vm.state(NativeInterface),
                "entry.address or entry.link()",
                [*leading, *[(each[0], "") for each in parameters]],
                result[0],
                entry=entry,
                mirror=method.owner.mirror,
            )
            reimplement(function, method, call)
        return call(vm, *arguments)

    function = native_function(method, link_and_call, (None,) * (len(parameters) + (not method.is_static)), None)
    return function


def c_call(
    interface: NativeInterface, function: str, arguments: Sequence[tuple[str, str]], result: str, **names: Any
) -> Function:
    """`call_c(vm, ...)`, which calls C with a frame of local references, and throws what that leaves pending.

    The function's address is an expression. So is each argument, after its letter; if that is empty, it is a parameter.
    """
    parameters: list[str] = []
    references, values, codes = [], [], []
    for letter, expression in arguments:
        if not expression:
            parameters.append(expression := f"argument{len(parameters)}")
        if letter in "L[":
            references.append(expression)
            expression = f"0 if {expression} is None else base + {len(references) - 1} << 2 | {LOCAL}"
        values.append(expression)
        codes.append(widened(CODES.get(letter, letter)))
    words = words_for(codes)
    pack, call = interface.bridge.caller(dict(zip(words, codes, strict=True)))
    source = _CALL.format(
        parameters=", ".join(parameters),
        function=function,
        references="".join(f"{each}, " for each in references),
        values=", ".join(value for _, value in sorted(zip(words, values, strict=True))),
        result={"V": "None", "L": "env.result(unpack(answer)[0])"}.get(result.replace("[", "L"), "unpack(answer)[0]"),
    )
    unpack = layout({result_word(CODES[result]): CODES[result]}).unpack_from
    running = interface.vm.threads.running
    return instantiate(
        source, pack=pack, call=call, unpack=unpack, interface=interface, running=running, get_ident=get_ident, **names
    )
