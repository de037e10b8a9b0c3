"""What is kept of a class between runs: its parsed form, its translated methods, and its verification."""

from __future__ import annotations

import marshal
from _blake2 import blake2b  # hashlib would load OpenSSL at every start
from collections.abc import Callable
from typing import Any

from pyjava.vm.cache.packed_pool import PackedPool, pack_pool
from pyjava.vm.cache.store import Store
from pyjava.vm.classfile.model import ClassFile
from pyjava.vm.host.code import CodeObject, compile_function

_POOL = ClassFile._fields.index("pool")
_UNSAVED_LIMIT = 1000  # records; a killed process loses no more work than this


class ClassRecord:
    """Everything here follows from the class's own bytes."""

    __slots__ = ("file", "key", "questions", "translations")

    def __init__(self, key: str, file: ClassFile, translations: dict[int, bytes], questions: Any) -> None:
        self.key = key
        self.file = file
        self.translations = translations  # by method index, and by `functions.resumed`
        self.questions = questions  # what the verifier asked about other classes; None until it has passed

    def pack(self) -> bytes:
        file, packed_pool = list(self.file), pack_pool(self.file.pool)
        if packed_pool:
            file[_POOL] = None
        return marshal.dumps((file, packed_pool, self.translations, self.questions))


class ClassCache:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._unsaved: dict[str, ClassRecord] = {}
        self._code: dict[str, CodeObject] = {}
        self._unsaved_code: dict[str, bytes] = {}

    def find(self, key: str) -> ClassRecord | None:
        if record := self._unsaved.get(key):
            return record
        stored = self.store.get(key)
        if stored is None:
            return None
        file, packed_pool, translations, questions = marshal.loads(stored)
        if packed_pool:
            file[_POOL] = PackedPool(packed_pool)
        return ClassRecord(key, ClassFile._make(file), translations, questions)

    def add(self, key: str, file: ClassFile) -> ClassRecord:
        record = ClassRecord(key, file, {}, None)
        self.changed(record)
        return record

    def by_content(self, content: bytes, variant: str, build: Callable[[], ClassFile]) -> ClassRecord:
        """The record for `content`, from which `build` makes a class file in the way that `variant` names."""
        key = f"{variant}:{blake2b(content, digest_size=20).hexdigest()}"
        return self.find(key) or self.add(key, build())

    def changed(self, record: ClassRecord) -> None:
        self._unsaved[record.key] = record
        if len(self._unsaved) > _UNSAVED_LIMIT:
            self.save()

    def compiled(self, source: str) -> CodeObject:
        """The code of one of the VM's own small functions. Reading it is quicker than compiling it."""
        if source not in self._code:
            if stored := self.store.get(f"code:{source}"):
                self._code[source] = marshal.loads(stored)
            else:
                self._code[source] = compile_function(source)
                self._unsaved_code[f"code:{source}"] = marshal.dumps(self._code[source])
        return self._code[source]

    def save(self) -> None:
        records, self._unsaved = self._unsaved, {}
        code, self._unsaved_code = self._unsaved_code, {}
        self.store.put_many(code | {record.key: record.pack() for record in list(records.values())})

    def close(self) -> None:
        self.save()
        self.store.close()
