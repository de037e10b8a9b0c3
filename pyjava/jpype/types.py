"""`jpype.types`, for `from jpype.types import *`."""

from pyjava.jpype.arrays import JArray
from pyjava.jpype.classes import JClass
from pyjava.jpype.objects import JException, JObject, JString
from pyjava.jpype.primitives import JBoolean, JByte, JChar, JDouble, JFloat, JInt, JLong, JShort

__all__ = [
    "JArray", "JBoolean", "JByte", "JChar", "JClass", "JDouble", "JException", "JFloat", "JInt", "JLong", "JObject",
    "JShort", "JString",
]  # fmt: skip
