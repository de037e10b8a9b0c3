"""What is kept of a class between runs: its parsed form, its translated methods, and its verification."""

from __future__ import annotations

import marshal
from _blake2 import blake2b  # hashlib would load OpenSSL at every start
from collections.abc import Callable
from typing import Any

from pyjava.vm.cache.store import Store
from pyjava.vm.classfile.model import ClassFile

_UNSAVED_LIMIT = 1000  # records; a killed process loses no more work than this


class ClassRecord:
    """Everything here follows from the class's own bytes."""

    __slots__ = ("file", "key", "questions", "translations")

    def __init__(self, key: str, file: ClassFile, translations: dict[int, bytes], questions: Any) -> None:
        self.key = key
        self.file = file
        self.translations = translations  # by method index, and by `binding.resumed`
        self.questions = questions  # what the verifier asked about other classes; None until it has passed


class ClassCache:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._unsaved: dict[str, ClassRecord] = {}

    def find(self, key: str) -> ClassRecord | None:
        if record := self._unsaved.get(key):
            return record
        stored = self.store.get(key)
        if stored is None:
            return None
        file, translations, questions = marshal.loads(stored)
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

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        if unsaved:
            self.store.put_many(
                {
                    record.key: marshal.dumps((tuple(record.file), record.translations, record.questions))
                    for record in list(unsaved.values())
                }
            )

    def close(self) -> None:
        self.save()
        self.store.close()
