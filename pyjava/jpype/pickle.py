"""`jpype.pickle`: pickles that hold Java objects, each as Java's serialisation of it."""

from __future__ import annotations

import pickle
from typing import Any

from pyjava.jpype.classes import JClass
from pyjava.jpype.objects import Instance

__all__ = ["JPickler", "JUnpickler"]


class JPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, Instance):
            return NotImplemented
        content = JClass("java.io.ByteArrayOutputStream")()
        with JClass("java.io.ObjectOutputStream")(content) as stream:
            stream.writeObject(value)
        return deserialise, (bytes(content.toByteArray()),)


class JUnpickler(pickle.Unpickler):
    """Any unpickler would do, once the VM has started."""


def deserialise(content: bytes) -> Any:
    """Pickles name this function, so it keeps its name and its module."""
    return JClass("java.io.ObjectInputStream")(JClass("java.io.ByteArrayInputStream")(content)).readObject()
