"""The end of an upcall's stub, with its arena."""

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.native.foreign import free_upcall

natives = NativeClass("jdk/internal/foreign/abi/UpcallStubs")
natives.method("freeUpcallStub0(J)Z")(free_upcall)
