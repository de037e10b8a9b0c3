"""Newer libraries declare the native accessor in this class."""

from __future__ import annotations

from pyjava.runtime_lib.jdk.internal.reflect.native_method_accessor_impl import natives

__all__ = ["natives"]
