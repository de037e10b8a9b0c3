"""Seeded damage to class files, and the batch format of fixtures/linking/DefineEach.java."""

import random
import struct
from functools import cache

from pyjava.vm.classfile.bytecode import decode
from pyjava.vm.classfile.model import CLASS, METHOD_HANDLE, Code, unpack_attributes
from pyjava.vm.classfile.parser import parse_class
from support.fixtures import FIXTURES

LARGEST_SPECIMEN = 8000


class Specimen:
    def __init__(self, path):
        self.data = path.read_bytes()
        class_file = parse_class(self.data)
        self.directory = str(path).removesuffix(f"/{class_file.name}.class")
        attributes = (unpack_attributes(method[3]) for method in class_file.methods)
        codes = [Code(*each["Code"]) for each in attributes if "Code" in each]
        self.old_versions = _old_versions(class_file.pool, codes)
        # Chance alone would mostly hit the constant pool.
        self.code_regions = [
            self._region(len(code.bytecode).to_bytes(4) + code.bytecode, 4, 2 + 8 * len(code.handlers))
            for code in codes
        ]
        self.stack_map_regions = [
            self._region(len(code.stack_map).to_bytes(4) + code.stack_map, -4, 0) for code in codes if code.stack_map
        ]
        declaration = struct.pack(">HH", class_file.flags, class_file.this_index)
        self.after_pool = range(max(self.data.find(declaration), 0), len(self.data))

    def _region(self, content, before, after):
        start = self.data.index(content)
        return range(start - before, start + len(content) + after)


def _old_versions(pool, codes):
    """Those that allow the class's constants."""
    if any(entry[0] >= METHOD_HANDLE for entry in pool):
        return ()
    loaded = {pool[index][0] for code in codes for _, opcode, index in decode(code.bytecode) if opcode.family == "ldc"}
    return (49, 50) if CLASS in loaded else (45, 48, 49, 50)


@cache
def specimens():
    # Many fixtures have a copy of the same helper.
    paths = {path.read_bytes(): path for path in sorted(FIXTURES.glob("*/*.built/classes/**/*.class"))}.values()
    return [Specimen(path) for path in paths if path.stat().st_size < LARGEST_SPECIMEN and path.stem != "module-info"]


def damaged(specimen, chance):
    """A copy with one place changed, and sometimes with an old version number, which brings in type inference."""
    data = bytearray(specimen.data)
    if specimen.old_versions and chance.random() < 0.5:
        data[6:8] = chance.choice(specimen.old_versions).to_bytes(2)
    whole = [range(len(data))]
    regions = chance.choice(
        [whole, [specimen.after_pool], specimen.code_regions, specimen.code_regions, specimen.stack_map_regions]
    )
    regions = regions or whole
    position = chance.choice(chance.choices(regions, weights=map(len, regions))[0])
    how = chance.random()
    if how < 0.3:
        data[position] = chance.randrange(256)
    elif how < 0.55:
        data[position] ^= 1 << chance.randrange(8)
    elif how < 0.85:
        data[position] = (data[position] + chance.choice((-2, -1, 1, 2))) % 256
    elif how < 0.97:
        data[position] = chance.randrange(9)
    else:
        del data[position : position + chance.choice((1, len(data)))]
    return bytes(data)


def damaged_classes(seed, count):
    """Pairs of a class path and the bytes of a class."""
    chance = random.Random(seed)
    return [(specimen.directory, damaged(specimen, chance)) for specimen in chance.choices(specimens(), k=count)]


def write_batch(path, cases):
    with open(path, "wb") as batch:
        batch.write(len(cases).to_bytes(4))
        for directory, data in cases:
            batch.write(len(directory.encode()).to_bytes(2) + directory.encode() + len(data).to_bytes(4) + data)
