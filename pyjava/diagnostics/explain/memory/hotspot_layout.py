"""Where HotSpot would put the fields of an instance. This is a model, which tests/explain checks against HotSpot."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from pyjava.vm.memory.census import ALIGNMENT, OBJECT_HEADER, VALUE_SIZES

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.classfile.model import Attributes

ASSUMED_FLAGS = (
    "-XX:+UseCompressedOops", "-XX:+UseCompressedClassPointers", "-XX:ObjectAlignmentInBytes=8",
    "-XX:+RestrictContended", "-XX:ContendedPaddingWidth=128",
)  # fmt: skip

CONTENDED_PADDING = 128

_CONTENDED = "Ljdk/internal/vm/annotation/Contended;"
# What follows an annotation's type: no element, or a single one whose value is a string (JVMS 4.7.16).
_ANNOTATION = re.compile(rb"(?=(..)(?:\0\0|\0\x01..s(..)))", re.DOTALL)

# The fields that HotSpot adds to classes of the library, as a descriptor's letter and a name, with their releases.
_DEPENDENCIES = "Jvmdependencies Jlast_cleanup"
_INJECTED = [
    ("java/lang/String", "Bflags", range(17, 26)),
    ("java/lang/Class", "Jklass Jarray_klass Ioop_size Istatic_oop_field_count", range(17, 26)),
    ("java/lang/Class", "Lprotection_domain Lsigners Lsource_file", range(17, 22)),
    ("java/lang/Class", "Lsource_file Linit_lock", range(25, 26)),
    ("java/lang/ClassLoader", "Jloader_data", range(17, 26)),
    ("java/lang/Module", "Jmodule_entry", range(17, 26)),
    ("java/lang/InternalError", "Zduring_unsafe_access", range(17, 26)),
    ("java/lang/StackFrameInfo", "Sversion", range(17, 26)),
    ("java/lang/Thread", "Jjvmti_thread_state Ijvmti_VTMS_transition_disable_count", range(21, 26)),
    ("java/lang/Thread", "Zjvmti_is_in_VTMS_transition Sjfr_epoch", range(21, 26)),
    ("java/lang/VirtualThread", "JobjectWaiter", range(25, 26)),
    ("java/lang/invoke/MemberName", "Jvmindex", range(17, 26)),
    ("java/lang/invoke/ResolvedMethodName", "Lvmholder", range(17, 22)),
    ("java/lang/invoke/ResolvedMethodName", "Jvmtarget", range(17, 26)),
    ("java/lang/invoke/MethodHandleNatives$CallSiteContext", _DEPENDENCIES, range(17, 26)),
    ("java/lang/invoke/CallSite", _DEPENDENCIES, range(17, 26)),
]
_MODELLED_RELEASES = (17, 21, 25)
_JOINS_REFERENCES = range(25, 26)  # a class's references come first if its superclass ends with one
# The first two have more behind their fields, and the flight recorder rewrites the subclasses of the third.
_NOT_MODELLED = ("java/lang/Class", "jdk/internal/vm/StackChunk", "jdk/internal/event/Event")


class Member(NamedTuple):
    owner: JavaClass
    name: str
    descriptor: str
    is_injected: bool = False

    @property
    def size(self) -> int:
        """And its alignment."""
        return VALUE_SIZES[self.descriptor[0]]

    @property
    def is_reference(self) -> bool:
        return self.descriptor[0] in "L["


class Layout:
    def __init__(self, klass: JavaClass) -> None:
        self.members: dict[int, Member] = {}  # by offset
        self.paddings: list[int] = []  # the offsets of those that `@Contended` asks for
        self.is_certain = klass.vm.release.feature in _MODELLED_RELEASES
        self._end = OBJECT_HEADER
        self._gaps: list[range] = []
        self._has_contended = False
        for each in reversed(list(klass.superclasses())):
            self._add_class(each)
            self.is_certain &= not (each.name in _NOT_MODELLED and each.loader.object is None)
        self.size = self._end + -self._end % ALIGNMENT

    def _add_class(self, klass: JavaClass) -> None:
        last = self.members[max(self.members)] if self.members else None
        if self._has_contended:  # nothing may share a cache line with the superclass's fields
            self._end = max(self.members) + last.size if last else OBJECT_HEADER
            self.paddings = [each for each in self.paddings if each < self._end]
            self._pad()
        groups: dict[object, list[Member]] = defaultdict(list)
        for field in klass.layout:
            if field.owner is klass:
                groups[_contention_group(klass, field.attributes)].append(Member(klass, field.name, field.descriptor))
        plain = groups.pop(None, []) + _injected_into(klass)
        is_contended = _contention_group(klass, klass.attributes) is not None
        if is_contended:
            self._pad()
        self._has_contended |= is_contended
        joins_references = klass.vm.release.feature in _JOINS_REFERENCES and bool(last and last.is_reference)
        self._add_members(plain, joins_references)
        self._has_contended |= bool(groups)
        for members in groups.values():
            self._pad()
            self._add_members(members, references_first=False)
        if is_contended or groups:
            self._pad()

    def _pad(self) -> None:
        self.paddings.append(self._end)
        self._end += CONTENDED_PADDING

    def _add_members(self, members: list[Member], references_first: bool) -> None:
        """The largest primitives go first, each into the smallest gap that fits, be it a superclass's."""
        for member in sorted(members, key=lambda each: (each.is_reference != references_first, -each.size)):
            size, gaps = member.size, [] if self._has_contended else sorted(self._gaps, key=min, reverse=True)
            gap = min(
                [each for each in gaps if each.start + -each.start % size + size <= each.stop], key=len, default=None
            )
            start = gap.start if gap else self._end
            offset = start + -start % size
            self.members[offset] = member
            left = [range(start, offset), range(offset + size, gap.stop if gap else 0)]
            self._gaps = [each for each in self._gaps + left if each and each is not gap]
            self._end = max(self._end, offset + size)


def _injected_into(klass: JavaClass) -> list[Member]:
    release = klass.vm.release.feature if klass.loader.object is None else 0
    if klass.name == "java/lang/invoke/CallSite" and any(each.name == "context" for each in klass.layout):
        return []  # that has them instead, until an update of 21
    fields = [fields for name, fields, releases in _INJECTED if name == klass.name and release in releases]
    descriptors = {"L": "Ljava/lang/Object;"}
    return [Member(klass, each[1:], descriptors.get(each[0], each[0]), True) for each in " ".join(fields).split()]


def _contention_group(klass: JavaClass, attributes: Attributes) -> object:
    """None without `@Contended`, which counts only in the library. Fields that name no group have one each."""
    annotations = attributes.get("RuntimeVisibleAnnotations", b"") if klass.loader.is_privileged else b""
    for match in _ANNOTATION.finditer(annotations, 2):
        index, entries = int.from_bytes(match[1]), klass.pool.entries
        if 0 < index < len(entries) and entries[index][-1] == _CONTENDED:
            return (match[2] and entries[int.from_bytes(match[2])][-1]) or object()
    return None
