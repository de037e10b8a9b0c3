"""The common message digests, by `hashlib`. A digest's `vm_peer` holds its state, from its first byte to its result."""

from __future__ import annotations

import hashlib
from array import array
from typing import TYPE_CHECKING, Any

from pyjava.runtime_lib.registry import NativeClass
from pyjava.vm.host.turns import take_turns

if TYPE_CHECKING:
    from pyjava.vm.classes.members import Function
    from pyjava.vm.machine import Machine

natives = NativeClass("sun/security/provider/DigestBase")
_UPDATE, _FINISH = "engineUpdate([BII)V", "engineDigest([BII)I"
_RESET, _CLONE = "engineReset()V", "clone()Ljava/lang/Object;"
natives.keep(_UPDATE, _FINISH, _RESET, _CLONE)  # for digests under way. `_state_of` steps aside for new ones.

_ALGORITHMS = {
    "sun/security/provider/MD5": hashlib.md5,
    "sun/security/provider/SHA": hashlib.sha1,
    "sun/security/provider/SHA2$SHA224": hashlib.sha224,
    "sun/security/provider/SHA2$SHA256": hashlib.sha256,
    "sun/security/provider/SHA5$SHA384": hashlib.sha384,
    "sun/security/provider/SHA5$SHA512": hashlib.sha512,
}


def _state_of(digest: Any) -> Any:
    if digest.vm_peer is None and digest.bytesProcessed <= 0 and (create := _ALGORITHMS.get(digest.vm_class.name)):
        vm = digest.vm_class.vm
        methods, is_altered = vm.classes.boot_class(natives.class_names[0]).methods, vm.execution.alterations.affect
        if not is_altered(methods[_UPDATE]) and not is_altered(methods[_FINISH]):
            digest.vm_peer = create(usedforsecurity=False)  # the Java program has made that choice already
    return digest.vm_peer


@natives.intrinsic(_UPDATE)
def update(vm: Machine, original: Function) -> Function:
    def run(this: Any, source: Any, start: int, length: int) -> None:
        if source is not None and 0 <= start < start + length <= len(source.data) and (state := _state_of(this)):
            take_turns()
            state.update(memoryview(source.data)[start : start + length])
        else:
            original(this, source, start, length)

    return run


@natives.intrinsic(_FINISH)
def finish(vm: Machine, original: Function) -> Function:
    def run(this: Any, target: Any, start: int, room: int) -> Any:
        size = this.digestLength
        if target is None or room < size or not 0 <= start <= len(target.data) - room or not _state_of(this):
            return original(this, target, start, room)
        target.data[start : start + size] = array("b", this.vm_peer.digest())
        this.vm_peer = None
        return size

    return run


@natives.intrinsic(_RESET)
def reset(vm: Machine, original: Function) -> Function:
    def run(this: Any) -> None:
        this.vm_peer = None
        original(this)

    return run


@natives.intrinsic(_CLONE)
def clone(vm: Machine, original: Function) -> Function:
    def run(this: Any) -> Any:
        copy = original(this)
        copy.vm_peer = this.vm_peer and this.vm_peer.copy()
        return copy

    return run
