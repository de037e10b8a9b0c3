"""Seeded random families of classes, for fixtures/tiers/CallFamilies.java. `random_bodies` writes their methods.

A family has a hierarchy under `Root`, interfaces with or without default methods, two exceptions, and classes that only
a factory names, which are loaded after the code that meets them has been compiled.
"""

import random
from typing import NamedTuple

from support.class_writer import (
    ABSTRACT,
    FINAL,
    INTERFACE,
    OBJECT,
    PUBLIC,
    STATIC,
    SUPER,
    SYNCHRONIZED,
    ClassWriter,
    CodeWriter,
)
from support.random_bodies import DRIVER, Body, descriptor_of

_VERSION_WITH_CONSTANT_FINALS = 53  # it also has default methods, and needs stack maps for any branch
_METHODS = 9


class Signature(NamedTuple):
    how: str  # static, virtual or interface
    owner: str
    name: str
    parameters: tuple[str, ...]  # each type is I or a class's name
    result: str  # or V

    @property
    def descriptor(self):
        return f"({''.join(map(descriptor_of, self.parameters))}){descriptor_of(self.result)}"


def random_family(name, seed):
    """The class files by name. That of `name` has `static int run(Object, Object, int)` and `make(int)`."""
    return {each: bytes(file) for each, file in Family(name, random.Random(seed)).files.items()}


def write_random_families(folder, seeds):
    for number, seed in enumerate(seeds):
        for name, data in random_family(f"Made{number}", seed).items():
            (folder / f"{name}.class").write_bytes(data)


class Family:
    def __init__(self, name, chance):
        self.name, self.chance = name, chance
        self.root, self.holder = f"{name}$Root", f"{name}$Holder"
        self.interfaces = [f"{name}$Face{number}" for number in range(2)]
        self.exceptions = [f"{name}$Failure", f"{name}$Worse"]
        self.classes = [self.root, *(f"{name}$Kind{number}" for number in range(chance.randint(1, 4)))]
        self.late_classes = [f"{name}$Late{number}" for number in range(2)]
        self.files = {name: ClassWriter(name)}
        self.parents, self.supertypes, self.fields = {}, {OBJECT: [OBJECT]}, {}
        self.signatures = [self._signature(number) for number in range(_METHODS)]  # each calls only earlier ones
        self._declare_types()
        self._write_holder()
        for each in (*self.classes, *self.late_classes):
            self._write_initialiser(each)
        for rank, signature in enumerate(self.signatures):
            self._implement(signature, self.signatures[:rank])
        self._write_factory()
        self._add_body(name, Signature("static", name, "run", (OBJECT, OBJECT, "I"), "I"), self.signatures, size=3)

    def _signature(self, number):
        how = self.chance.choice(("static", "virtual", "virtual", "interface"))
        owner = {"static": self.name, "virtual": self.root, "interface": self.chance.choice(self.interfaces)}[how]
        types = ("I", OBJECT, self.root)
        parameters = tuple(self.chance.choices(types, k=self.chance.choice((0, 1, 1, 2, 4))))
        return Signature(how, owner, f"method{number}", parameters, self.chance.choice((*types, "I", "V")))

    def _declare_types(self):
        chance, named = self.chance, [*self.classes, *self.late_classes]
        for each in self.interfaces:
            self.supertypes[each] = [each, OBJECT]
            flags = PUBLIC | INTERFACE | ABSTRACT
            self.files[each] = ClassWriter(each, flags=flags, version=_VERSION_WITH_CONSTANT_FINALS)
        for number, each in enumerate(named):
            self.parents[each] = chance.choice(self.classes[:number] or [OBJECT])
        for each in named:
            parent = self.parents[each]
            interfaces = [face for face in self.interfaces if chance.random() < 0.6]
            self.supertypes[each] = [each, *interfaces, *self.supertypes[parent]]
            is_final = each not in self.parents.values() and chance.random() < 0.5
            self._declare_class(each, parent, interfaces, PUBLIC | SUPER | FINAL * is_final)
            self.fields[each] = [("count", "I"), ("other", OBJECT if each == self.root else self.root)]
            for field, of_type in self.fields[each]:  # which hide those of the superclass
                self.files[each].add_field(PUBLIC, field, descriptor_of(of_type))
        for each, parent in zip(self.exceptions, ("java/lang/RuntimeException", self.exceptions[0]), strict=True):
            self._declare_class(each, parent, (), PUBLIC | SUPER)

    def _declare_class(self, name, parent, interfaces, flags):
        file = self.files[name] = ClassWriter(name, parent, interfaces, flags)
        code = CodeWriter(file, 1)
        code.emit("aload_0")
        code.call("special", parent, "<init>", "()V")
        if name in self.parents and self.chance.random() < 0.5:
            code.emit("aload_0")
            code.emit("bipush", self.chance.randrange(100))
            code.access("putfield", name, "count", "I")
        code.emit("return")
        file.add_method(PUBLIC, "<init>", "()V", code)

    def _write_holder(self):
        """Its array may be one of a subclass, so that a store can fail."""
        file = self.files[self.holder] = ClassWriter(self.holder, version=_VERSION_WITH_CONSTANT_FINALS)
        code, root = CodeWriter(file, 0), descriptor_of(self.root)
        for name, flags in (("shared", 0), ("constant", FINAL)):
            file.add_field(PUBLIC | STATIC | flags, name, root)
            code.construct(self.chance.choice(self.classes))
            code.access("putstatic", self.holder, name, root)
        file.add_field(PUBLIC | STATIC | FINAL, "array", f"[{root}")
        code.emit("iconst_4")
        code.emit("anewarray", file.klass(self.chance.choice((self.root, self.root, self.classes[1]))))
        code.access("putstatic", self.holder, "array", f"[{root}")
        code.emit("return")
        file.add_method(STATIC, "<clinit>", "()V", code)

    def _write_initialiser(self, name):
        """It leaves its mark on the trace, and that of a late class may fail."""
        code = CodeWriter(self.files[name], 0)
        code.emit("bipush", self.chance.randrange(100))
        code.call("static", DRIVER, "note", "(I)V")
        if name in self.late_classes and self.chance.random() < 0.15:
            code.construct(self.exceptions[0])
            code.emit("athrow")
        else:
            code.emit("return")
        self.files[name].add_method(STATIC, "<clinit>", "()V", code)

    def _implement(self, signature, callees):
        chance, owner = self.chance, signature.owner
        if signature.how != "interface":
            self._add_body(owner, signature, callees, chance.choice((0, 1, 1, 2)))
        elif chance.random() < 0.7:
            self._add_body(owner, signature, callees, size=0)
        else:
            self.files[owner].add_method(PUBLIC | ABSTRACT, signature.name, signature.descriptor)
        for each in self.parents:
            if each != owner and owner in self.supertypes[each] and chance.random() < 0.4:
                self._add_body(each, signature, callees, chance.choice((0, 1, 1)))

    def _add_body(self, owner, signature, callees, size):
        is_synchronized = owner not in self.interfaces and self.chance.random() < 0.25
        flags = PUBLIC | STATIC * (signature.how == "static") | SYNCHRONIZED * is_synchronized
        body = Body(self, owner, signature, callees).method(size)
        self.files[owner].add_method(flags, signature.name, signature.descriptor, body)

    def _write_factory(self):
        """Its argument picks a class, and only a large one picks a late class."""
        code = CodeWriter(self.files[self.name], 1)
        for number, each in enumerate((*self.late_classes, *self.classes[1:])):
            code.emit("iload_0")
            if each not in self.late_classes:
                code.emit("iconst_5")
                code.emit("irem")
            code.emit("bipush", 10 + number if each in self.late_classes else number - 1)
            other = code.jump("if_icmpne")
            code.construct(each)
            code.emit("areturn")
            code.land(other)
        code.construct(self.root)
        code.emit("areturn")
        self.files[self.name].add_method(PUBLIC | STATIC, "make", f"(I){descriptor_of(OBJECT)}", code)
