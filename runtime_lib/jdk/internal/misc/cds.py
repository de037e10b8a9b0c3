"""jdk.internal.misc.CDS. This VM neither uses nor writes a class data archive."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.heap.objects import JavaString
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/CDS")

natives.constant(False, "isDumpingClassList0()Z", "isDumpingArchive0()Z", "isSharingEnabled0()Z")
natives.constant(False, "needsClassInitBarrier0(Ljava/lang/Class;)Z")
natives.constant(0, "getCDSConfigStatus()I", "getRandomSeedForDumping()J")
natives.constant(
    None,
    "initializeFromArchive(Ljava/lang/Class;)V",
    "defineArchivedModules(Ljava/lang/ClassLoader;Ljava/lang/ClassLoader;)V",
    "logLambdaFormInvoker(Ljava/lang/String;)V",
)


@natives.method("dumpClassList(Ljava/lang/String;)V", "dumpDynamicArchive(Ljava/lang/String;)V")
def refuse_dump(vm: Machine, path: JavaString | None) -> None:
    raise vm.exceptions.new("java/lang/UnsupportedOperationException", "pyjava has no class data sharing")
