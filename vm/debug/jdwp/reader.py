"""Reading the data of a command. An id is checked as it is read, and gives the VM's own record."""

from __future__ import annotations

from collections.abc import Callable
from struct import calcsize, unpack
from typing import Any, TypeVar

from pyjava.vm.classes.java_class import JavaClass
from pyjava.vm.classes.members import Field, Method
from pyjava.vm.debug.jdwp.constants import Error, Refusal, require
from pyjava.vm.debug.jdwp.ids import MEMBERS_PER_CLASS, Ids
from pyjava.vm.debug.jdwp.values import FORMATS, OBJECT_TAGS, Value, is_instance
from pyjava.vm.heap.objects import JavaObject

Item = TypeVar("Item")


class Reader:
    def __init__(self, data: bytes, ids: Ids) -> None:
        self._data, self._at = data, 0
        self._ids = ids

    def take(self, size: int) -> bytes:
        require(0 <= size <= len(self._data) - self._at, Error.ILLEGAL_ARGUMENT)
        self._at += size
        return self._data[self._at - size : self._at]

    def _number(self, letter: str) -> Any:
        return unpack(">" + letter, self.take(calcsize(">" + letter)))[0]

    def byte(self) -> int:
        return self.take(1)[0]

    def integer(self) -> int:
        return int(self._number("i"))

    def long(self) -> int:
        return int(self._number("q"))

    def counted(self) -> bytes:
        return self.take(self.integer())

    def string(self) -> str:
        """The specification says UTF-8, but Eclipse sends the modified kind (JVMS 4.4.7), which HotSpot takes too."""
        try:
            return self.counted().replace(b"\xc0\x80", b"\0").decode(errors="surrogatepass")
        except UnicodeDecodeError:
            raise Refusal(Error.INVALID_STRING) from None

    def repeated(self, read: Callable[[], Item]) -> list[Item]:
        count = self.integer()
        require(count >= 0, Error.ILLEGAL_ARGUMENT)
        return [read() for _ in range(count)]

    # Objects

    def object_or_null(self) -> JavaObject | None:
        number = self.long()
        found = self._ids.find(number)
        require(found is not None or not number, Error.INVALID_OBJECT)
        return found

    def object(self, class_name: str = "java/lang/Object", otherwise: Error = Error.INVALID_OBJECT) -> JavaObject:
        found = self.object_or_null()
        if found is None:
            raise Refusal(Error.INVALID_OBJECT)
        require(is_instance(found, class_name), otherwise)
        return found

    def thread(self) -> JavaObject:
        return self.object("java/lang/Thread", Error.INVALID_THREAD)

    def value(self) -> Value:
        return self.untagged_value(chr(self.byte()))

    def untagged_value(self, tag: str) -> Value:
        if tag in OBJECT_TAGS:
            return Value(tag, self.object_or_null())
        require(tag in FORMATS, Error.INVALID_TAG)
        number = self._number(FORMATS[tag])
        return Value(tag, int(number) if tag == "Z" else number)

    # Classes and members

    def type_or_null(self) -> JavaClass | None:
        mirror = self.object_or_null()
        return None if mirror is None else _class_of(mirror, Error.INVALID_CLASS)

    def type(self) -> JavaClass:
        return _class_of(self.object(), Error.INVALID_CLASS)

    def method_or_null(self) -> Method | None:
        number = self.long()
        return self._method(number) if number else None

    def method(self) -> Method:
        return self._method(self.long())

    def _method(self, method_id: int) -> Method:
        number, position = divmod(method_id, MEMBERS_PER_CLASS)
        owner = _class_of(self._ids.find(number), Error.INVALID_METHODID)
        for method in owner.methods.values():
            if method.slot == position:
                return method
        raise Refusal(Error.INVALID_METHODID)

    def field(self) -> Field:
        number, position = divmod(self.long(), MEMBERS_PER_CLASS)
        fields = list(_class_of(self._ids.find(number), Error.INVALID_FIELDID).fields.values())
        require(position < len(fields), Error.INVALID_FIELDID)
        return fields[position]


def _class_of(mirror: JavaObject | None, otherwise: Error) -> JavaClass:
    klass = getattr(mirror, "vm_peer", None)
    if not isinstance(klass, JavaClass) or klass.mirror is not mirror:
        raise Refusal(otherwise)
    return klass
