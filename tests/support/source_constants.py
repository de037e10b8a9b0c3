"""The strings that an expression in pyjava's source can stand for, found without running it."""

import ast
import re
from itertools import product
from types import ModuleType

HOLE = "*"  # a part that is known only at run time


def matching(template, texts):
    if HOLE not in template:
        return [template] if template in texts else []
    return list(filter(re.compile(".*".join(map(re.escape, template.split(HOLE)))).fullmatch, texts))


class Names:
    """What names mean inside one top-level definition or statement, given its module's globals."""

    def __init__(self, statement, namespace):
        self.namespace = namespace
        self.bound = {}  # each local's expressions; None where there is none to follow
        self.annotations = {}
        self.imported = set()
        sources = {}
        for node in ast.walk(statement):
            match node:
                case ast.Assign(targets, value):
                    sources.update(dict.fromkeys(targets, value))
                case ast.For(target, items) | ast.comprehension(target, items):
                    is_tuple = isinstance(items, ast.Tuple) or isinstance(self.global_value(items), tuple)
                    sources[target] = items if is_tuple else None
                case ast.alias(name, alias):
                    self.imported.add(alias or name)
                case ast.AnnAssign(ast.Name(name) as target, annotation, value):
                    sources[target], self.annotations[name] = value, ast.unparse(annotation)
                case ast.arg(name, annotation):
                    self.bound.setdefault(name, []).append(None)
                    self.annotations[name] = ast.unparse(annotation) if annotation else "Any"
                case ast.Name(name, ast.Store()):
                    self.bound.setdefault(name, []).append(sources.get(node))

    def global_value(self, node):
        match node:
            case ast.Name(name) if name not in self.bound:
                return self.namespace.get(name)
            case ast.Attribute(value, name) if isinstance(module := self.global_value(value), ModuleType):
                return getattr(module, name, None)
        return None

    def is_module(self, node):
        return getattr(node, "id", None) in self.imported or isinstance(self.global_value(node), ModuleType)

    def texts(self, node, following=()):
        """A collection stands for each of its items, and a class that is looked up by name for that name."""

        def any_of(*nodes):
            return {text for each in nodes for text in self.texts(each, following)}

        match node:
            case ast.Constant(str(text)):
                return {text}
            case ast.JoinedStr(parts):
                return set(map("".join, product(*map(any_of, parts))))
            case ast.BinOp(left, ast.Add(), right):
                return set(map("".join, product(any_of(left), any_of(right))))
            case ast.BinOp(left, ast.Mult(), ast.Constant(int(times))) if times < 10:
                return {text * times for text in any_of(left)}
            case ast.FormattedValue(value) | ast.Call(ast.Attribute(_, "boot_class" | "initialised"), [value]):
                return any_of(value)
            case ast.IfExp(_, first, second):
                return any_of(first, second)
            case ast.Tuple(items):
                return any_of(*items)
            case ast.Name(name) if name in self.bound and name not in following:
                return {text for each in self.bound[name] for text in self.texts(each, (*following, name))}
            case ast.Subscript(table) if isinstance(value := self.global_value(table), dict):
                items = value.values()
            case _:
                value = self.global_value(node)
                items = value if isinstance(value, tuple) else [value]
        return {item if isinstance(item, str) else HOLE for item in items}
