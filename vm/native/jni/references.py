"""Local, global and weak global references."""

from __future__ import annotations

from pyjava.vm.heap.objects import JavaObject
from pyjava.vm.native.environment import Environment
from pyjava.vm.native.handles import GLOBAL, LOCAL, WEAK
from pyjava.vm.native.jni.prototypes import jni

_MOST_LOCAL_CAPACITY = 1 << 16  # HotSpot refuses to promise more, though it too has no limit
_PHANTOM = ("java/lang/ref/PhantomReference", "(Ljava/lang/Object;Ljava/lang/ref/ReferenceQueue;)V")

jni("void DeleteLocalRef(handle)")(Environment.delete_local)


@jni("jobject NewLocalRef(jobject)")
def new_local(env: Environment, target: JavaObject | None) -> JavaObject | None:
    return target


@jni("jint EnsureLocalCapacity(jint)")
def ensure_capacity(env: Environment, capacity: int) -> int:
    return 0 if 0 <= capacity <= _MOST_LOCAL_CAPACITY else -1


@jni("jint PushLocalFrame(jint)")
def push_frame(env: Environment, capacity: int) -> int:
    if not (status := ensure_capacity(env, capacity)):
        env.push_frame()
    return status


@jni("jobject PopLocalFrame(jobject)")
def pop_frame(env: Environment, result: JavaObject | None) -> JavaObject | None:
    env.pop_frame()
    return result


@jni("handle NewGlobalRef(jobject)")
def new_global(env: Environment, target: JavaObject | None) -> int:
    return 0 if target is None else env.interface.globals.add(target)


@jni("void DeleteGlobalRef(handle)")
def delete_global(env: Environment, handle: int) -> None:
    env.interface.globals.remove(handle)


@jni("handle NewWeakGlobalRef(jobject)")
def new_weak(env: Environment, target: JavaObject | None) -> int:
    return 0 if target is None else env.interface.weak_globals.add(env.vm.objects.new(*_PHANTOM, target, None))


@jni("void DeleteWeakGlobalRef(handle)")
def delete_weak(env: Environment, handle: int) -> None:
    env.interface.weak_globals.remove(handle)


@jni("jboolean IsSameObject(jobject, jobject)")
def is_same(env: Environment, one: JavaObject | None, other: JavaObject | None) -> bool:
    return one is other


@jni("jint GetObjectRefType(handle)")
def reference_type(env: Environment, handle: int) -> int:
    """0 for what is no reference."""
    tables = {LOCAL: env.held, GLOBAL: env.interface.globals.items, WEAK: env.interface.weak_globals.items}
    items, index = tables.get(handle & 3, ()), handle >> 2
    return handle & 3 if index < len(items) and isinstance(items[index], JavaObject) else 0
