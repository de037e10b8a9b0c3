"""What is kept of a class between runs: its parsed form, its translated methods, and its verification."""

from __future__ import annotations

import marshal
from _blake2 import blake2b  # hashlib would load OpenSSL at every start
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from zlib import compress, decompress

from pyjava.vm.cache.packed_pool import PackedPool, pack_pool
from pyjava.vm.cache.store import Store
from pyjava.vm.classfile.model import ClassFile
from pyjava.vm.host.code import CodeObject, compile_function

if TYPE_CHECKING:
    from pyjava.vm.image.jimage import JImage

_POOL = ClassFile._fields.index("pool")
_UNSAVED_LIMIT = 1000  # records; a killed process loses no more work than this
_UNSAVED_VALUES = 100


def _is_zipped(key: str) -> bool:
    """That takes two thirds off the records of users' classes. Those that every start reads are left as they are."""
    return key.startswith("checked")


class ClassRecord:
    """Everything here follows from the class's own bytes."""

    __slots__ = ("file", "key", "questions", "translations")

    def __init__(self, key: str, file: ClassFile, translations: dict[object, bytes], questions: Any) -> None:
        self.key = key
        self.file = file
        self.translations = translations  # by method index, with the form and the start if those are unusual
        self.questions = questions  # what the verifier asked about other classes; None until it has passed

    @property
    def code_key(self) -> str:
        """That of its baseline code, which is a value of its own."""
        return f"baseline:{self.key}"

    def pack(self) -> bytes:
        file, packed_pool = list(self.file), pack_pool(self.file.pool)
        if packed_pool:
            file[_POOL] = None
        return marshal.dumps((file, packed_pool, self.translations, self.questions))

    @classmethod
    def unpack(cls, key: str, packed: bytes) -> ClassRecord:
        file, packed_pool, translations, questions = marshal.loads(packed)
        if packed_pool:
            file[_POOL] = PackedPool(packed_pool)
        return cls(key, ClassFile._make(file), translations, questions)


class ClassCache:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._unsaved: dict[str, ClassRecord] = {}
        self._code: dict[str, CodeObject] = {}
        self._unsaved_values: dict[str, bytes] = {}

    def find(self, key: str) -> ClassRecord | None:
        if record := self._unsaved.get(key):
            return record
        stored = self.store.get(key)
        return None if stored is None else ClassRecord.unpack(key, decompress(stored) if _is_zipped(key) else stored)

    def add(self, key: str, file: ClassFile) -> ClassRecord:
        record = ClassRecord(key, file, {}, None)
        self.changed(record)
        return record

    def by_content(self, content: bytes, variant: str, build: Callable[[], ClassFile]) -> ClassRecord:
        """The record for `content`, from which `build` makes a class file in the way that `variant` names."""
        key = f"{variant}:{blake2b(content, digest_size=20).hexdigest()}"
        return self.find(key) or self.add(key, build())

    def image_key(self, image: JImage) -> str:
        """Stands for the image's content, wherever it is. Only the first run on a copy reads all of it."""
        sign = f"image:{image.size}:{image.modified}:{image.checksum(is_whole=False)}"
        if not (known := self.get(sign)):
            known = f"{image.size:x}-{image.checksum(is_whole=True):x}".encode()
            self.put(sign, known)
        return f"library:{known.decode()}"

    def changed(self, record: ClassRecord) -> None:
        self._unsaved[record.key] = record
        if len(self._unsaved) > _UNSAVED_LIMIT:
            self.save()

    def get(self, key: str, is_expected: bool = True) -> bytes | None:
        """A value that is no class's record."""
        return self._unsaved_values.get(key) or self.store.get(key, is_expected)

    def put(self, key: str, value: bytes) -> None:
        self._unsaved_values[key] = value
        if len(self._unsaved_values) > _UNSAVED_VALUES:
            values, self._unsaved_values = self._unsaved_values, {}
            self.store.put_many(dict(values))

    def compiled(self, source: str) -> CodeObject:
        """The code of one of the VM's own small functions. Reading it is quicker than compiling it."""
        if source not in self._code:
            if stored := self.get(f"code:{source}"):
                self._code[source] = marshal.loads(stored)
            else:
                self._code[source] = compile_function(source)
                self.put(f"code:{source}", marshal.dumps(self._code[source]))
        return self._code[source]

    def save(self) -> None:
        records, self._unsaved = self._unsaved, {}
        values, self._unsaved_values = self._unsaved_values, {}
        packed = {key: record.pack() for key, record in list(records.items())}
        self.store.put_many(
            values | {key: compress(each, 1) if _is_zipped(key) else each for key, each in packed.items()}
        )

    def close(self) -> None:
        self.save()
        self.store.close()
