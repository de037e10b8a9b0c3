"""Answers the verifier's questions straight from class files, so that it can be tested without a VM."""

from functools import cache

from pyjava.vm.classfile.model import ACC_INTERFACE, ACC_PROTECTED
from pyjava.vm.classfile.parser import parse_class


class ClassLibrary:
    """The classes of a jimage, all taken to have one loader."""

    def __init__(self, image):
        self.image = image
        self.load = cache(lambda name: parse_class(self.read(name)))

    def read(self, name):
        return self.image.read(self.image.module_of(name.rpartition("/")[0]), f"{name}.class")


class LibraryContext:
    def __init__(self, library, class_file):
        self.library = library
        self.class_file = class_file

    def _load(self, name):
        return self.class_file if name == self.class_file.name else self.library.load(name)

    def _chain(self, name):
        while name:
            yield name
            name = self._load(name).super_name

    def is_interface(self, name):
        return bool(self._load(name).flags & ACC_INTERFACE)

    def is_subclass(self, name, ancestor):
        return ancestor in self._chain(name)

    def common_superclass(self, first, second):
        return next(name for name in self._chain(first) if self.is_subclass(second, name))

    def superclass_names(self):
        return tuple(self._chain(self.class_file.super_name))

    def is_protected(self, superclass, name, descriptor):
        for owner in map(self._load, self._chain(superclass)):
            for flags, *member, _ in owner.fields + owner.methods:
                if member == [name, descriptor]:
                    elsewhere = owner.name.rpartition("/")[0] != self.class_file.name.rpartition("/")[0]
                    return bool(flags & ACC_PROTECTED) and elsewhere
        return False
