"""Which calls into the system a native can reach, found by following the names in its source."""

import ast
import builtins
import ctypes
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType

# Modules of the standard library that only compute. Whatever a native uses of another one counts as a call.
PURE_MODULES = """
    array ast binascii bisect blake2 builtins codecs collections contextlib ctypes dataclasses enum errno functools gc
    hashlib heapq itertools marshal math operator queue re stat struct sys thread time types typing weakref
    weakrefset zlib
"""


def system_calls_of(function):
    """Pairs of a function of pyjava and a call in it, of Python's or of the C library's, such as `mkdir`.

    A class counts with all its methods. What is reached through `vm` is the VM's own work, and is not seen.
    """
    calls, seen, pending = set(), set(), [(function, "")]
    while pending:
        target, user = pending.pop()
        if name := _system_name(target):
            calls.add((user, name))
        elif id(target) not in seen and _is_ours(target):
            seen.add(id(target))
            own_name = f"{target.__module__.rpartition('.')[2]}.{target.__qualname__.partition('.<')[0]}"
            pending += [(part, own_name) for part in _parts_of(target)]
    return calls


def _is_ours(target):
    return isinstance(target, FunctionType | type) and _source_of(target.__module__) is not None


def _system_name(target):
    if isinstance(target, _Use):
        return target.name
    if isinstance(target, FunctionType | type) and str(target.__module__).startswith("pyjava.vm.native."):
        return "native code"  # which can do anything
    if isinstance(target, FunctionType) and target.__qualname__ == "system_call.<locals>.call":
        return _system_name(_enclosed(target)[0])
    return target.__name__ if isinstance(target, ctypes._CFuncPtr) and hasattr(target, "__name__") else None


class _Use:
    def __init__(self, name):
        self.name = name


def _enclosed(function):
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _parts_of(target):
    if isinstance(target, type):
        return [*target.__bases__, *(getattr(member, "fget", member) for member in vars(target).values())]
    enclosed = [_Use(each.__name__) if _is_foreign(each) else each for each in _enclosed(target)]
    return [*enclosed, *_named_in(target.__module__, target.__code__.co_firstlineno)]


def _is_foreign(value):
    package = (getattr(value, "__module__", None) or "").partition(".")[0]
    is_system = package in sys.stdlib_module_names and package.lstrip("_") not in PURE_MODULES.split()
    return callable(value) and hasattr(value, "__name__") and is_system


@cache
def _source_of(module_name):
    path = getattr(sys.modules.get(module_name), "__file__", None)
    is_checked = path and module_name.partition(".")[0] not in sys.stdlib_module_names
    return ast.parse(Path(path).read_bytes()) if is_checked else None


@cache
def _named_in(module_name, line):
    """The values that the functions which start on this line name, through globals and their own imports."""
    found = []
    for function in _functions_by_line(module_name).get(line, ()):
        nodes = [node for part in _body_of(function) for node in ast.walk(part)]
        scope = vars(builtins) | vars(sys.modules[module_name]) | _imported_by(nodes)
        harmless = {node.func for node in nodes if _reads_the_kernels_files(node)}
        for node in nodes:
            if isinstance(node, ast.Name | ast.Attribute) and node not in harmless:
                found += _values_of(node, scope)
    return found


@cache
def _functions_by_line(module_name):
    functions = {}
    for node in ast.walk(_source_of(module_name)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            functions.setdefault(first, []).append(node)
    return functions


def _body_of(function):
    return function.body if isinstance(function, ast.FunctionDef) else [function.body]


def _imported_by(nodes):
    names = {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            is_member = isinstance(node, ast.ImportFrom)
            module = __import__(node.module, fromlist=[alias.name]) if is_member else import_module(alias.name)
            names[alias.asname or alias.name] = getattr(module, alias.name) if is_member else module
    return names


def _reads_the_kernels_files(node):
    match node:
        case ast.Call(function, [path, *rest], []) if ast.unparse(function) in ("open", "os.listdir"):
            modes = [ast.unparse(each) for each in rest]
            return ast.unparse(path).lstrip("f").startswith("'/proc") and modes in ([], ["'rb'"])
    return False


def _values_of(node, scope):
    first, *attributes = ast.unparse(node).split(".")
    value = scope.get(first)
    for attribute in attributes:
        if isinstance(value, ctypes.CDLL):
            return [_Use(attribute)]
        value = getattr(value, attribute, None) if isinstance(value, ModuleType) else None
    if _is_foreign(value) and not (isinstance(value, type) and issubclass(value, BaseException)):
        return [_Use([first, *attributes][-1])]
    return list(value.values()) if isinstance(value, dict) else [value]
