"""The function table: the order of its entries, and the Python between each one's registers and its implementation."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.objects import VmFault, VmStop
from pyjava.vm.host.c_api import object_at
from pyjava.vm.host.code import instantiate
from pyjava.vm.native import registers
from pyjava.vm.native.bridge import Bridge, Callback, never_returning
from pyjava.vm.native.jni import arrays, calls, classes, exceptions, fields, references, strings  # noqa: F401
from pyjava.vm.native.jni.checks import find_misuse
from pyjava.vm.native.jni.prototypes import PRIMITIVES, PROTOTYPES, RESULTS, VALUES, Prototype, c_type

if TYPE_CHECKING:
    from pyjava.vm.native.environment import Environment

_CALLS = [f"{word}Method{form}" for word in RESULTS for form in ("", "V", "A")]
_RESERVED = 4
ORDER = f"""
    GetVersion DefineClass FindClass FromReflectedMethod FromReflectedField ToReflectedMethod GetSuperclass
    IsAssignableFrom ToReflectedField Throw ThrowNew ExceptionOccurred ExceptionDescribe ExceptionClear FatalError
    PushLocalFrame PopLocalFrame NewGlobalRef DeleteGlobalRef DeleteLocalRef IsSameObject NewLocalRef
    EnsureLocalCapacity AllocObject NewObject NewObjectV NewObjectA GetObjectClass IsInstanceOf
    GetMethodID {" ".join(f"Call{how}{call}" for how in ("", "Nonvirtual") for call in _CALLS)}
    GetFieldID {" ".join(f"{how}{word}Field" for how in ("Get", "Set") for word in VALUES)}
    GetStaticMethodID {" ".join(f"CallStatic{call}" for call in _CALLS)}
    GetStaticFieldID {" ".join(f"{how}Static{word}Field" for how in ("Get", "Set") for word in VALUES)}
    NewString GetStringLength GetStringChars ReleaseStringChars
    NewStringUTF GetStringUTFLength GetStringUTFChars ReleaseStringUTFChars
    GetArrayLength NewObjectArray GetObjectArrayElement SetObjectArrayElement
    {" ".join(f"New{word}Array" for word in PRIMITIVES)}
    {" ".join(f"{how}{word}ArrayElements" for how in ("Get", "Release") for word in PRIMITIVES)}
    {" ".join(f"{how}{word}ArrayRegion" for how in ("Get", "Set") for word in PRIMITIVES)}
    RegisterNatives UnregisterNatives MonitorEnter MonitorExit GetJavaVM GetStringRegion GetStringUTFRegion
    GetPrimitiveArrayCritical ReleasePrimitiveArrayCritical GetStringCritical ReleaseStringCritical
    NewWeakGlobalRef DeleteWeakGlobalRef ExceptionCheck NewDirectByteBuffer GetDirectBufferAddress
    GetDirectBufferCapacity GetObjectRefType GetModule IsVirtualThread GetStringUTFLengthAsLong
""".split()

_KINDS = {c_type(word): letter for word, letter in PRIMITIVES.items()} | {"jboolean": "B", "...": registers.PLACE}
_PLAIN = (*[c_type(word) for word in PRIMITIVES], "handle", "pointer")
_OBJECT = "env.tables[{0} & 3][{0} >> 2]"
_ARGUMENTS = {
    **dict.fromkeys(_PLAIN, "{0}"),
    **dict.fromkeys(("jmethodID", "jfieldID"), "{0} and object_at({0})"),
    "jclass": _OBJECT + ".vm_peer",
    "utf": "read_utf({0})",
    "va_list": "rest_of_va_list({0})",
    "...": "rest_from({0}, {1})",
}
_RESULTS = {
    **dict.fromkeys(_PLAIN, "result"),
    **dict.fromkeys(("jmethodID", "jfieldID"), "id(result)"),
    **dict.fromkeys(("void", "status"), "None"),
    "jclass": "env.local(result and result.mirror)",
}
_ENTRY = """
def entry(env, {names}):
    try:
        env.note_crossing(env.ident)
        if env.threads.has_ended:
            raise VmStop
        if env.checks:
            env.checks.before(env, prototype, ({names}))
        result = implementation(env, {arguments})
        return {result}
    except BaseException as error:
        return recover(env, prototype, ({names}), error)
"""
_JNI_ERR = -1


def function_table(bridge: Bridge) -> array[int]:
    return array("Q", [0] * _RESERVED + [_callback(bridge, PROTOTYPES[name]).address for name in ORDER])


def _callback(bridge: Bridge, prototype: Prototype) -> Callback:
    kinds = "".join([_KINDS.get(each, registers.POINTER) for each in prototype.parameters])
    plan = registers.plan(registers.OWNER + kinds, _KINDS.get(prototype.result, registers.POINTER))

    def first_call(*arguments: Any) -> Any:
        callback.lead_to(entry := _entry(prototype), plan)
        return entry(*arguments)

    callback = bridge.callback(first_call, plan)
    return callback


def _entry(prototype: Prototype) -> Callable[..., Any]:
    typed = [(each, f"argument{word}", word) for word, each in enumerate(prototype.parameters, 1)]
    source = _ENTRY.format(
        names="".join(f"{name}, " for _, name, _ in typed),
        arguments=", ".join(_ARGUMENTS.get(each, _OBJECT).format(name, word) for each, name, word in typed),
        result=_RESULTS.get(prototype.result, "env.local(result)"),
    )
    return instantiate(
        source,
        prototype=prototype,
        implementation=prototype.implementation,
        object_at=object_at,
        read_utf=strings.read_utf,
        rest_of_va_list=registers.rest_of_va_list,
        rest_from=registers.rest_from,
        recover=_recover,
        VmStop=VmStop,
    )


def _recover(env: Environment | None, prototype: Prototype, arguments: tuple[Any, ...], error: BaseException) -> Any:
    if env is None:  # its VM is closed
        return never_returning()
    failure = _JNI_ERR if prototype.result == "status" else None
    try:
        try:
            env.catch(error)
        except VmFault:
            if misuse := find_misuse(env, prototype, arguments):
                env.interface.abort(misuse)
            raise
    except BaseException as uncatchable:
        return env.escape(uncatchable) or failure
    return failure
