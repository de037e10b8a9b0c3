"""Compares the library members that source code names with the class files of a library, and with tables."""

import ast
import os
import pwd
import sys
import types
from array import array
from collections import defaultdict
from functools import cache
from struct import Struct

from pyjava.vm.classfile.parser import parse_class
from pyjava.vm.well_known import Release
from support.library_uses import WITH_MESSAGE, Scanner
from support.source_constants import HOLE, matching

# What the source reads from Python objects that it does not define, other than to call it.
HOST_TYPES = (
    str, bytes, float, set, memoryview, array, Struct, OSError, AttributeError, types.CodeType, types.FrameType,
    types.TracebackType, os.stat_result, os.statvfs_result, os.uname_result, os.waitid_result, pwd.struct_passwd,
    sys.flags, sys.int_info, sys.implementation,
)  # fmt: skip
HOST_ATTRIBUTES = {
    "standard library": "_at_fork_reinit _module_locks acquire argtypes restype pid returncode rowcount fullmatch",
    "properties": "setter",
    "dates and UUIDs": "year month day days hour minute second microsecond microseconds tzinfo bytes",
    "imports, slices, options": "loader_state stop min is_module jdk",
    "subprocess": "closed stdin",
    "named tuples, paths, thread locals": "_fields _make read_bytes stem parents departure",
    "ctypes, and z_stream": "raw adler msg fegetenv fesetenv sigaltstack usleep memcpy sem_timedwait",
    "Linux": "process_vm_readv",
    "shlex": "commenters whitespace_split",
    "mallinfo2": "hblkhd uordblks",
    "click": "is_flag nargs opts params",
    "a linked call site": "field_access concatenates checks_receiver",
    "rich": "is_terminal cell_len max_width no_wrap plain width",
    "construct": "fmtstr parsefunc subcon",
    "llvmlite": "llvm_version_info loop_unrolling slp_vectorization target_data triple",
}


class Library:
    def __init__(self, home):
        self.image, self.release = home.image, Release(home.feature)
        self.load = cache(self._load)

    def _load(self, name):
        module = self.image.module_of(name.rpartition("/")[0])
        data = module and self.image.read(module, f"{name}.class")
        return parse_class(data) if data else None

    def declared(self, name):
        file = self.load(name)
        return {each[1] for each in file.fields} | {each[1] + each[2] for each in file.methods} if file else set()

    def supertypes(self, name):
        file = self.load(name)
        direct = filter(None, (file.super_name, *file.interface_names)) if file else ()
        return {name}.union(*map(self.supertypes, direct))

    def has(self, owner, member, inherits=True):
        if not member:
            return self.load(owner) is not None
        holders = self.supertypes(owner) if inherits and not member.startswith("<") else [owner]
        return any(matching(member, self.declared(holder)) for holder in holders)


def entries_of(table, feature):
    """(owner, member, whether it is listed for this release)"""
    for key, members in table.items():
        owners = [word for word in key.split() if not word.isdigit()]
        releases = [int(word) for word in key.split() if word.isdigit()] or [feature]
        yield from ((owner, member, feature in releases) for owner in owners for member in members.split() or [""])


def python_attributes(sources):
    names = {name for each in HOST_TYPES for name in dir(each)} | set(" ".join(HOST_ATTRIBUTES.values()).split())
    for tree, _ in sources.values():
        for klass in (node for node in tree.body if isinstance(node, ast.ClassDef)):
            for node in klass.body:
                match node:
                    case ast.FunctionDef(name) | ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
                        names.add(name)
            for node in ast.walk(klass):
                match node:
                    case ast.Attribute(ast.Name("self"), name, ast.Store()):
                        names.add(name)
    return names


def audit(sources, library, needed, optional, lookalikes):
    """A line for each member that is missing, each use that the tables lack, and each entry that nothing uses."""
    uses, pythons = Scanner(sources, library).uses, python_attributes(sources)
    needed, optional = (list(entries_of(table, library.release.feature)) for table in (needed, optional))
    expected = {(owner, member) for owner, member, is_listed in needed + optional if is_listed}
    tolerated = {(owner, member) for owner, member, _ in optional}
    by_member = defaultdict(set)
    for owner, member in expected | tolerated:
        by_member[member.removesuffix(f"({HOLE}")].add((owner, member))
    constructed = {use.owner for use in uses if use.member.startswith("<init>")}
    problems, used = [], set()
    for place, how, owner, member in uses:
        if (member or owner) in lookalikes:
            used.add(member or owner)
        elif (owner, member) in tolerated:
            used.add((owner, member))
        elif owner:
            if not member and owner not in constructed and "java/lang/Throwable" in library.supertypes(owner):
                member = WITH_MESSAGE  # helpers hand such names on to `exceptions.new`
            if not library.has(owner, member, inherits=how != "declared"):
                problems.append(f"{place}: the library lacks {owner} {member}")
        elif listed := matching(member, by_member):
            used.update(*[by_member[each] for each in listed])
        elif how != "word" and not (how == "attribute" and member in pythons):
            problems.append(f"{place}: {member} is in no table for this release")
    problems += [f"table: the library lacks {' '.join(each)}" for each in expected if not library.has(*each)]
    problems += [f"table: nothing uses {' '.join(each)}" for each in expected - used]
    problems += [f"table: nothing uses {each}" for each in lookalikes - used]
    return sorted(problems)
