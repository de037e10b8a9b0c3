"""jdk.internal.misc.PreviewFeatures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyjava.runtime_lib.registry import NativeClass

if TYPE_CHECKING:
    from pyjava.vm.machine import Machine

natives = NativeClass("jdk/internal/misc/PreviewFeatures")


@natives.method("isPreviewEnabled()Z")
def is_preview_enabled(vm: Machine) -> bool:
    return vm.options.enable_preview
