"""The HPROF format, version 1.0.2. An object's identifier is its address, as in a thread dump."""

from __future__ import annotations

import sys
import time
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice, repeat
from struct import Struct, calcsize, pack
from typing import TYPE_CHECKING, Any

from pyjava.vm.execution.bodies import NATIVE_LINE
from pyjava.vm.memory import edges, roots

if TYPE_CHECKING:
    from pyjava.vm.classes.java_class import JavaClass
    from pyjava.vm.execution.bodies import JavaFrame
    from pyjava.vm.threads.java_thread import JavaThread
    from pyjava.vm.tools.snapshot import Snapshot

# Records
_TEXT, _LOAD_CLASS, _FRAME, _TRACE, _SEGMENT, _END = 0x01, 0x02, 0x04, 0x05, 0x1C, 0x2C
# What a segment of the heap holds
_CLASS, _INSTANCE, _OBJECT_ARRAY, _PRIMITIVE_ARRAY = 0x20, 0x21, 0x22, 0x23
_JNI_GLOBAL, _JNI_LOCAL, _JAVA_FRAME, _STICKY_CLASS, _MONITOR, _THREAD, _UNKNOWN_ROOT = 1, 2, 3, 5, 7, 8, 0xFF

# By the first letter of a descriptor: HPROF's number for the type, and `struct`'s code.
_TYPES = {"L": 2, "[": 2, "Z": 4, "C": 5, "F": 6, "D": 7, "B": 8, "S": 9, "I": 10, "J": 11}
_CODES = {"L": "Q", "[": "Q", "Z": "?", "C": "H", "F": "f", "D": "d", "B": "b", "S": "h", "I": "i", "J": "q"}

_ID_SIZE = 8
_NO_TRACE = 1  # the serial number of an empty stack trace: where an object was allocated is not known
_NO_FRAME, _NATIVE_LINE = -1, -3
_SEGMENT_BYTES = 1 << 20
_BATCH = 1 << 14  # instances, or elements
_LONGEST_ARRAY = (1 << 32) - 64  # bytes. A record can hold no more, so the rest is cut off, as in HotSpot.
_NULL = {id(None): 0}


def _ids(objects: Iterable[object]) -> Iterator[int]:
    addresses = list(map(id, objects))
    return map(_NULL.get, addresses, addresses)


def _id(target: object) -> int:
    return 0 if target is None else id(target)


def _big_endian(values: array[Any]) -> array[Any]:
    if sys.byteorder == "little":
        values.byteswap()
    return values


class HprofWriter:
    def __init__(self, write: Callable[[Any], object], snapshot: Snapshot) -> None:
        self._write, self._snapshot = write, snapshot
        self._texts: dict[str, int] = {}
        self._classes = dict(zip(snapshot.instances, count(1)))  # their serial numbers
        self._segment = bytearray()

    def write_all(self, stacks: dict[JavaThread, list[JavaFrame]], found: list[roots.Root]) -> None:
        self._write(b"JAVA PROFILE 1.0.2\0" + pack(">IQ", _ID_SIZE, time.time_ns() // 1_000_000))
        for klass, serial in self._classes.items():
            self._record(_LOAD_CLASS, pack(">IQIQ", serial, id(klass.mirror), _NO_TRACE, self._text(klass.name)))
        threads = dict(zip(stacks, count(1)))
        self._write_traces(stacks, threads)
        classes = [self._class_dump(klass) for klass in self._classes]  # all texts come before the heap
        for each in classes:
            self._add(each)
        for klass, instances in self._snapshot.instances.items():
            if instances:
                (self._add_arrays if klass.component else self._add_instances)(klass)
        for record in dict.fromkeys(_root_record(root, stacks, threads) for root in found):
            self._add(record)
        self._end_segment()
        self._record(_END, b"")

    def _record(self, tag: int, body: bytes | bytearray) -> None:
        self._write(pack(">BII", tag, 0, len(body)) + body)

    def _text(self, text: str) -> int:
        if text not in self._texts:
            self._texts[text] = len(self._texts) + 1
            self._record(_TEXT, pack(">Q", self._texts[text]) + text.encode(errors="surrogatepass"))
        return self._texts[text]

    def _write_traces(self, stacks: dict[JavaThread, list[JavaFrame]], threads: dict[JavaThread, int]) -> None:
        self._record(_TRACE, pack(">III", _NO_TRACE, 0, 0))
        frame_ids = count(1)
        for thread, frames in stacks.items():
            written = list(islice(frame_ids, len(frames)))
            for frame_id, (body, offset) in zip(written, frames, strict=True):
                method, line = body.method, body.line_at(offset)
                source = body.pool.file.attributes.get("SourceFile", "Unknown Source")
                names = map(self._text, (method.name, method.descriptor, source))
                place = self._classes[method.owner], _NATIVE_LINE if line == NATIVE_LINE else line
                self._record(_FRAME, pack(">4QIi", frame_id, *names, *place))
            serial = threads[thread]
            self._record(_TRACE, pack(f">III{len(written)}Q", _NO_TRACE + serial, serial, len(written), *written))

    # The heap

    def _add(self, entries: bytes) -> None:
        self._segment += entries
        if len(self._segment) >= _SEGMENT_BYTES:
            self._end_segment()

    def _end_segment(self) -> None:
        if self._segment:
            self._record(_SEGMENT, self._segment)
            self._segment = bytearray()

    def _class_dump(self, klass: JavaClass) -> bytes:
        fields = [field for field in klass.layout if field.owner is klass]
        statics = [
            (field.name, field.descriptor[0], value)
            for field in klass.fields.values()
            for value in self._snapshot.statics.get(field, ())
        ]
        statics += _hidden_statics(klass)
        mirror = klass.mirror
        signers = getattr(mirror, "signers", None) or klass.signers
        superclass = klass.superclass and klass.superclass.mirror
        related = _ids([superclass, klass.loader.object, signers, klass.protection_domain, None, None])  # two reserved
        size = calcsize(">" + "".join([_CODES[field.descriptor[0]] for field in klass.layout]))
        parts = [pack(">BQI6QIHH", _CLASS, id(mirror), _NO_TRACE, *related, size, 0, len(statics))]  # no constant pool
        for name, kind, value in statics:
            parts.append(
                pack(f">QB{_CODES[kind]}", self._text(name), _TYPES[kind], _id(value) if kind in "L[" else value)
            )
        parts.append(pack(">H", len(fields)))
        parts += [pack(">QB", self._text(field.name), _TYPES[field.descriptor[0]]) for field in fields]
        return b"".join(parts)

    def _add_instances(self, klass: JavaClass) -> None:
        instances, columns = self._snapshot.instances[klass], self._snapshot.columns[klass]
        fields = [field for each in klass.superclasses() for field in klass.layout if field.owner is each]
        codes = "".join([_CODES[field.descriptor[0]] for field in fields])
        entry, same = Struct(f">BQIQI{codes}").pack, (_NO_TRACE, id(klass.mirror), calcsize(f">{codes}"))
        for start in range(0, len(instances), _BATCH):
            batch = instances[start : start + _BATCH]
            values = [columns[field][start : start + _BATCH] for field in fields]
            stored = [_ids(each) if code == "Q" else each for code, each in zip(codes, values, strict=True)]
            entries: Iterable[bytes] = map(entry, repeat(_INSTANCE), map(id, batch), *map(repeat, same), *stored)
            if klass.name == "java/lang/Class":  # a class's record stands for its mirror. A primitive type has none.
                peers = (getattr(each, "vm_peer", None) for each in batch)
                entries = [each for peer, each in zip(peers, entries, strict=True) if peer not in self._classes]
            self._add(b"".join(entries))

    def _add_arrays(self, klass: JavaClass) -> None:
        kind, elements = klass.name[1], self._snapshot.elements.get(klass)
        width = calcsize(_CODES[kind])
        head = Struct(">BQIIB" if elements is None else ">BQIIQ").pack
        tag, type_id = (_PRIMITIVE_ARRAY, _TYPES[kind]) if elements is None else (_OBJECT_ARRAY, id(klass.mirror))
        position = 0

        def part(start: int, end: int) -> array[Any]:
            if elements is None:
                return _big_endian(target.data[start:end])
            return _big_endian(array("Q", _ids(elements[position + start : position + end])))

        for target, length in zip(self._snapshot.instances[klass], self._snapshot.lengths[klass], strict=True):
            kept = min(length, _LONGEST_ARRAY // width)
            entry = head(tag, id(target), _NO_TRACE, kept, type_id)
            if kept <= _BATCH:
                self._add(entry + part(0, kept) if kept else entry)
            else:  # a segment of its own, in pieces
                self._end_segment()
                self._write(pack(">BII", _SEGMENT, 0, len(entry) + kept * width) + entry)
                for start in range(0, kept, _BATCH):
                    self._write(part(start, min(start + _BATCH, kept)).tobytes())
            position += length


def _hidden_statics(klass: JavaClass) -> list[tuple[str, str, Any]]:
    """The format has no place for the fields of a mirror or for constants, so these pose as static fields."""
    mirror = klass.mirror
    fields = [(f"<{field.name}>", getattr(mirror, field.slot, None)) for field in edges.strong_fields(mirror.vm_class)]
    held = [each.target for each in edges.references_in_peer(mirror) if each.kind in (edges.CONSTANT, edges.PEER)]
    constants = [each for each in held if each.vm_class is not mirror.vm_class or not roots.is_permanent(each.vm_peer)]
    room = 0xFFFF - len(klass.fields) - len(fields)
    fields += [(f"<resolved_{index}>", each) for index, each in enumerate(constants[:room])]
    return [(name, "L", value) for name, value in fields if value is not None]


def _root_record(root: roots.Root, stacks: dict[JavaThread, list[JavaFrame]], threads: dict[JavaThread, int]) -> bytes:
    target, kind = id(root.target), root.kind
    if kind == roots.STATIC:
        return b""  # the class is the root
    if kind == roots.PERMANENT_CLASS and not root.target.vm_peer.is_primitive:
        return pack(">BQ", _STICKY_CLASS, target)
    if kind == roots.JNI_GLOBAL:
        return pack(">BQQ", _JNI_GLOBAL, target, 0)
    if kind == roots.MONITOR:
        return pack(">BQ", _MONITOR, target)
    if root.thread not in threads or kind == roots.VM:
        return pack(">BQ", _UNKNOWN_ROOT, target)
    serial, frames = threads[root.thread], stacks[root.thread]
    if kind == roots.THREAD:
        return pack(">BQII", _THREAD, target, serial, _NO_TRACE + serial)
    tag = _JNI_LOCAL if kind == roots.JNI_LOCAL else _JAVA_FRAME
    return pack(">BQIi", tag, target, serial, _depth_among(frames, root))


def _depth_among(frames: list[JavaFrame], root: roots.Root) -> int:
    """Its thread may have run on since the root was found. Then the nearest frame of the same method is meant."""
    if not root.frame:
        return _NO_FRAME
    method = root.frame[0].method
    if 0 <= root.depth < len(frames) and frames[root.depth][0].method is method:
        return root.depth
    depths = [depth for depth, (body, _) in enumerate(frames) if body.method is method]
    return min(depths, key=lambda depth: abs(depth - root.depth), default=_NO_FRAME)
