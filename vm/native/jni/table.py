"""The function table: the order of its entries, and the Python between each one's registers and its implementation."""

from __future__ import annotations

from array import array
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from pyjava.vm.heap.objects import VmFault
from pyjava.vm.host.c_api import object_at
from pyjava.vm.host.code import instantiate
from pyjava.vm.host.layout import WORD
from pyjava.vm.host.raw_memory import ADDRESS_SPACE
from pyjava.vm.native import registers
from pyjava.vm.native.bridge import NO_ANSWER, Bridge, Callback, Function, answer_layout, never_returning, no_answer
from pyjava.vm.native.environment import OWNER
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

_CODES = {c_type(word): registers.CODES[letter] for word, letter in PRIMITIVES.items()} | {"jboolean": "B"}
_OBJECT = "env.tables[{0} & 3][{0} >> 2]"
_ARGUMENTS = {
    **dict.fromkeys((*_CODES, "handle", "pointer"), "{0}"),
    **dict.fromkeys(("jmethodID", "jfieldID"), "{0} and object_at({0})"),
    "jclass": _OBJECT + ".vm_peer",
    "utf": "read_utf({0})",
    "va_list": "rest_of_va_list({0})",
    "...": "rest_of_block(block, {1})",
}
_ANSWERS = {
    **dict.fromkeys((*_CODES, "handle", "pointer"), "pack(result)"),
    **dict.fromkeys(("jmethodID", "jfieldID"), "pack(id(result))"),
    **dict.fromkeys(("void", "status"), "NO_ANSWER"),
    "jclass": "pack(env.local(result and result.mirror))",
}
_ENTRY = """
def entry(block):
    address, {names} = unpack(memory, block)
    env = object_at(words[address // {word} + {owner}])
    try:
        env.note_crossing(env.ident)
        if env.checks:
            env.checks.before(env, prototype, ({names}))
        result = implementation(env, {arguments})
        return {answer}
    except BaseException as error:
        return recover(env, prototype, ({names}), error)
"""
_JNI_ERR = answer_layout({0: "q"}).pack(-1)
WORDS = ADDRESS_SPACE[: len(ADDRESS_SPACE) & -WORD].cast("Q")


@cache
def function_table(bridge: Bridge) -> array[int]:
    callbacks = [bridge.callback(no_answer) for _ in ORDER]
    for name, callback in zip(ORDER, callbacks, strict=True):
        callback.function = partial(_first_call, callback, PROTOTYPES[name])
    return array("Q", [0] * _RESERVED + [callback.address for callback in callbacks])


def _first_call(callback: Callback, prototype: Prototype, block: int) -> bytes:
    callback.function = _entry(prototype)
    return callback.function(block)


def _entry(prototype: Prototype) -> Function:
    types = prototype.parameters
    codes = ["Q", *[_CODES.get(each, "Q") for each in types]]
    names = [f"argument{number}" for number in range(1, len(codes))]
    source = _ENTRY.format(
        names="".join(f"{name}, " for name in names),  # a function's one floating-point parameter is its last
        word=WORD,
        owner=OWNER,
        arguments=", ".join(
            _ARGUMENTS.get(each, _OBJECT).format(name, len(types)) for each, name in zip(types, names, strict=True)
        ),
        answer=_ANSWERS.get(prototype.result, "pack(env.local(result))"),
    )
    result = _CODES.get(prototype.result, "Q")
    return instantiate(
        source,
        unpack=registers.layout(dict(zip(registers.words_for(codes), codes, strict=True))).unpack_from,
        pack=answer_layout({registers.result_word(result): result if registers.is_float(result) else "q"}).pack,
        prototype=prototype,
        implementation=prototype.implementation,
        memory=ADDRESS_SPACE,
        words=WORDS,
        object_at=object_at,
        read_utf=strings.read_utf,
        rest_of_va_list=registers.rest_of_va_list,
        rest_of_block=registers.rest_of_block,
        recover=_recover,
        NO_ANSWER=NO_ANSWER,
    )


def _recover(env: Environment | None, prototype: Prototype, arguments: tuple[Any, ...], error: BaseException) -> bytes:
    if env is None:  # its VM is closed
        return never_returning()
    failure = _JNI_ERR if prototype.result == "status" else NO_ANSWER
    try:
        try:
            env.catch(error)
        except VmFault:
            if misuse := find_misuse(env, prototype, arguments):
                env.interface.abort(misuse)
            raise
    except BaseException as uncatchable:
        return env.escape(uncatchable, failure)
    return failure
