"""`jpype.beans`: once this is imported, `getName()` and `setName(value)` are also the property `name`."""

from __future__ import annotations

from typing import Any

from pyjava.api.facades import inherited_methods
from pyjava.api.objects import python_name
from pyjava.jpype.customizers import JImplementationFor
from pyjava.vm.classfile.descriptors import split_method_descriptor


@JImplementationFor("java.lang.Object")
class _Bean:
    def __jclass_init__(cls: Any) -> None:
        accessors: dict[str, dict[str, Any]] = {}
        for method in inherited_methods(cls._class):
            parameters, result = split_method_descriptor(method.descriptor)
            verb, noun, member = method.name[:3], method.name[3:], vars(cls).get(method.name)
            role = {("get", 0, False): "fget", ("set", 1, True): "fset"}.get((verb, len(parameters), result == "V"))
            if role and noun not in ("", "Class") and not method.is_static and callable(member):
                accessors.setdefault(python_name(noun[0].lower() + noun[1:]), {})[role] = member
        for name, functions in accessors.items():
            if name not in vars(cls):
                cls._customize(name, property(**functions))
