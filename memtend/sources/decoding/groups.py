"""Bring together rows that are scattered through files, without holding the files in memory."""

import pickle
import tempfile
from array import array
from collections.abc import Iterator
from typing import Generic, Self, TypeVar

from memtend.sources import limits

T = TypeVar("T")


class Groups(Generic[T]):
    """Add every row, then read the groups. Both keep the order in which they were first seen."""

    def __init__(self) -> None:
        # The file has no name, so raw text cannot outlive the process, and only we can write to it.
        self._file = tempfile.SpooledTemporaryFile(limits.MAX_WAITING_BYTES)  # noqa: SIM115
        self._offsets: dict[str | None, array[int]] = {}
        self._size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[str | None]:
        return iter(self._offsets)

    def add(self, key: str | None, row: T) -> None:
        data = pickle.dumps(row)
        self._offsets.setdefault(key, array("q")).append(self._size)
        self._size += self._file.write(data)

    def rows(self, key: str | None) -> Iterator[T]:
        for offset in self._offsets[key]:
            self._file.seek(offset)
            yield pickle.load(self._file)
