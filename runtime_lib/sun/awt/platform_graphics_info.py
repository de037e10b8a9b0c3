"""This VM is headless even where there is a display."""

from pyjava.runtime_lib.registry import NativeClass

natives = NativeClass("sun/awt/PlatformGraphicsInfo")
natives.constant(True, "getDefaultHeadlessProperty()Z")
natives.keep("getDefaultHeadlessProperty()Z")
