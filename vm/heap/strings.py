"""Java strings: conversion to and from `str`, and the table of interned ones."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING

from pyjava.vm.heap.arrays import SMALL_ARRAY
from pyjava.vm.heap.objects import JavaString

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass

LATIN1, UTF16 = 0, 1


def text_of(string: JavaString) -> str:
    if string.coder == LATIN1:
        return str(string.value.data, "latin-1")
    return str(string.value.data, "utf-16-le", "surrogatepass")


class Strings:
    def __init__(self, string_class: JavaClass, byte_array_class: JavaClass) -> None:
        self._heap = string_class.vm.heap
        self._allocate = string_class.allocator()
        self._byte_array = byte_array_class.instance_type()
        self.interned: dict[str, JavaString] = {}

    def new(self, text: str) -> JavaString:
        if len(text) > SMALL_ARRAY:
            self._heap.debit(len(text))
        string: JavaString = self._allocate()
        value = string.value = self._byte_array()
        try:
            value.data = array("b", text.encode("latin-1"))
        except UnicodeEncodeError:
            value.data = array("b", text.encode("utf-16-le", "surrogatepass"))
            string.coder = UTF16
        return string

    def latin1(self, data: array[int]) -> JavaString:
        """A string that takes over these bytes."""
        if len(data) > SMALL_ARRAY:
            self._heap.debit(len(data))
        string: JavaString = self._allocate()
        value = string.value = self._byte_array()
        value.data = data
        return string

    def literal(self, text: str) -> JavaString:
        """The interned string with this text (JVMS 5.1)."""
        return self.interned.get(text) or self.interned.setdefault(text, self.new(text))

    def intern(self, string: JavaString) -> JavaString:
        return self.interned.setdefault(text_of(string), string)
