"""Finds where pyjava's source names a class or member of the library, in the code that one release can reach."""

import ast
import re
from typing import NamedTuple

from pyjava.runtime_lib.registry import SET_UP_NATIVES, NativeClass
from support.source_constants import HOLE, Names, matching

CLASS = r"(?:java|javax|jdk|sun|com)/(?:\w+/)*[A-Z][\w$]*"
SIGNATURE = r"[\w<>$*]+\([\w/$;\[*]*\)\[*(?:[VZBCSIJFD*]|L[\w/$*]+;)"
WITH_MESSAGE = "<init>(Ljava/lang/String;)V"


class Use(NamedTuple):
    """`how` is one of:

    member     a field or method, which the owner may inherit; with no member, the class itself
    declared   a member that the owner must declare
    attribute  an attribute of a value that may be Java's or Python's
    word       a name in a string, which may mean anything
    """

    place: str
    how: str
    owner: str | None  # None where the source does not show it
    member: str


class Scanner:
    """`sources` has the syntax tree and the globals of each module, by its name."""

    def __init__(self, sources, library):
        self.library = library
        self.uses = set()
        self.waiting = {}  # definitions beside natives, by the id of their value, until reached code names them
        self.reached = []
        self.natives = set(SET_UP_NATIVES)
        for module, (tree, namespace) in sources.items():
            tables = [each for each in namespace.values() if isinstance(each, NativeClass)]
            self.natives.update(*[table.factories | table.machine_forms for table in tables])
            for statement in tree.body:
                owners = self.declarers(statement, namespace)
                entry = (module, statement, namespace, owners)
                if tables and not owners and isinstance(statement, ast.FunctionDef | ast.ClassDef):
                    self.waiting[id(namespace[statement.name])] = entry
                elif not isinstance(statement, ast.Import | ast.ImportFrom):
                    self.reached.append(entry)
        while self.reached:
            self.module, statement, namespace, self.owners = self.reached.pop()
            self.names = Names(statement, namespace)
            self.visit(statement)

    def declarers(self, statement, namespace):
        """The classes of this release that have a method which this function implements."""
        owners = set()
        for decorator in getattr(statement, "decorator_list", ()):
            match decorator:
                case ast.Call(ast.Attribute(ast.Name(name)), arguments) if isinstance(namespace[name], NativeClass):
                    signatures = set(eval(ast.unparse(ast.List(arguments, ast.Load())), namespace))
                    owners |= {each for each in namespace[name].class_names if signatures & self.library.declared(each)}
        return owners

    def add(self, node, how, owners, members):
        owner = " or ".join(owners)  # which of several goes with which member is for the table to say
        for member in members:
            if member.removeprefix("<init>").strip(HOLE) or not member:  # else it passes on what its caller names
                self.uses.add(Use(f"{self.module}:{node.lineno}", how, re.fullmatch(CLASS, owner) and owner, member))

    def truth_of(self, test):
        match test:
            case ast.Attribute(ast.Attribute(_, "release"), difference):
                return getattr(self.library.release, difference)
            case ast.UnaryOp(ast.Not(), operand) if (truth := self.truth_of(operand)) is not None:
                return not truth
        return None

    def visit_all(self, nodes):
        for node in nodes:
            self.visit(node)
            if isinstance(node, ast.If) and self.truth_of(node.test) and isinstance(node.body[-1], ast.Return):
                return

    def visit(self, node):
        texts = self.names.texts
        match node:
            case ast.If(test, body, orelse) if (truth := self.truth_of(test)) is not None:
                self.visit_all(body if truth else orelse)
            case ast.IfExp(test, body, orelse) if (truth := self.truth_of(test)) is not None:
                self.visit(body if truth else orelse)
            case ast.Assign([ast.Name()], ast.Constant()) | ast.Expr(ast.Constant()):
                pass  # a constant counts where it is used
            case ast.Assign([ast.Name()], ast.JoinedStr() | ast.BinOp() as value):
                self.visit_parts(value)
            case ast.Call():
                self.visit_call(node)
            case ast.Subscript(ast.Attribute(klass, "methods"), signature):
                self.add(node, "declared", texts(klass), texts(signature))
                self.visit_parts(klass, signature)
            case ast.Tuple([ast.Constant(str(klass)), ast.Constant(str(method))]) if re.fullmatch(
                rf"{CLASS} (\w+|{SIGNATURE})", f"{klass} {method}"
            ):
                self.add(node, "member", {klass}, {method if "(" in method else f"{method}({HOLE}"})
            case ast.Constant(str()) | ast.JoinedStr() | ast.BinOp() | ast.Name() | ast.Attribute():
                for text in texts(node) - {HOLE}:
                    self.read_text(node, text)
                self.visit_parts(node)
            case ast.AST():
                for _, child in ast.iter_fields(node):
                    if isinstance(child, list):
                        self.visit_all(child)
                    elif isinstance(child, ast.AST):
                        self.visit(child)

    def visit_parts(self, *nodes):
        """The code inside expressions whose text is accounted for."""
        for node in nodes:
            match node:
                case ast.Name() | ast.Attribute():
                    if entry := self.waiting.pop(id(self.names.global_value(node)), None):
                        self.reached.append(entry)
                    if isinstance(node, ast.Attribute):
                        self.read_attribute(node)
                        self.visit(node.value)
                case ast.JoinedStr() | ast.FormattedValue() | ast.BinOp() | ast.Constant():
                    self.visit_parts(*ast.iter_child_nodes(node))
                case _:
                    self.visit(node)

    def visit_call(self, node):
        texts, function, arguments = self.names.texts, node.func, node.args
        receiver = getattr(function, "value", None)
        match name_of(receiver), name_of(function), arguments:
            case _, "NativeClass", _:
                return
            case ("calls", "static", [klass, signature, *rest]) | ("code", "call", [klass, signature, *rest]):
                self.add(node, "member", texts(klass), texts(signature))
            case "calls", "virtual", [instance, signature, *rest]:
                self.add(node, "member", self.classes_of(instance), texts(signature))
            case "objects", "new", [klass, *rest]:
                descriptors = texts(rest.pop(0)) if rest else {"()V"}
                self.add(node, "member", texts(klass), {f"<init>{each}" for each in descriptors})
            case "exceptions", "new", [klass, *rest]:
                for name in texts(klass) - {HOLE}:
                    self.add(node, "member", {name}, {WITH_MESSAGE if rest else "<init>()V"})
            case _, "field", [name, *rest] if receiver and name_of(receiver) != "self":
                self.add(node, "declared", texts(receiver), texts(name))
            case _:
                rest = arguments
        self.visit_parts(*[each for each in arguments if each not in rest])
        self.visit_all([*rest, *node.keywords])
        is_method = receiver and not self.names.global_value(function)
        self.visit(receiver if is_method else function)  # a Java field is never called

    def read_text(self, node, text):
        if found := re.fullmatch(rf"({CLASS})(?:\.({SIGNATURE}))?|L({CLASS});", text):
            self.add(node, "member", {found[1] or found[3]}, {found[2] or ""})
        elif re.fullmatch(SIGNATURE, text):
            if not matching(text, self.natives):
                self.add(node, "member", {HOLE}, {text})
        else:
            self.add(node, "word", {HOLE}, set(re.findall(r"^\w+$|(?<=\.)\w+", text)))

    def read_attribute(self, node):
        if is_field_name(node.attr) and name_of(node.value) != "self" and not self.names.is_module(node.value):
            how = "member" if self.is_java_object(node.value) else "attribute"
            self.add(node, how, self.classes_of(node.value), {node.attr})

    def classes_of(self, node):
        match node:
            case ast.Name("this") if self.owners and self.names.annotations["this"] in ("Any", "JavaObject"):
                return self.owners
            case ast.Name(name) if len(values := self.names.bound.get(name, ())) == 1:
                return self.classes_of(values[0])
            case ast.Call(ast.Attribute(ast.Attribute(_, "objects"), "new" | "allocate"), [klass, *_]):
                return self.names.texts(klass)
        return {HOLE}

    def is_java_object(self, node):
        if isinstance(node, ast.Attribute):
            return is_field_name(node.attr) and self.is_java_object(node.value)
        annotation = self.names.annotations.get(name_of(node), "").removesuffix(" | None")
        return annotation in ("JavaObject", "JavaString") or self.classes_of(node) != {HOLE}


def name_of(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def is_field_name(name):
    return name != "data" and not name.startswith(("vm_", "__"))
