"""A segment: an immutable file with some of a corpus's memories, ready to be searched.

Rows are grouped by subject, so a reader maps the file and touches only the subjects that it is
asked about. An index is a list of segments, in which a later one replaces rows of earlier ones.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from memtend.publish.array_files import open_arrays, write_arrays

Keys = NDArray[np.uint64]
Places = NDArray[np.intp]
Mask = NDArray[np.bool_]
Table = NDArray[np.void]

ROW = np.dtype(
    [
        ("id", "<u8"),
        ("successor", "<u8"),
        # With `said`, the order in which memories were said.
        ("arrival", "<i8"),
        ("said", "<f8"),
        ("expires", "<f8"),
        ("valid_from", "<f8"),
        ("valid_to", "<f8"),
        # What a step of the row's 8-bit vector stands for.
        ("scale", "<f4"),
        ("day", "<i4"),
        # The length of its line in a block.
        ("chars", "<i4"),
        ("words", "<i4"),
        ("rank", "i1"),
        ("is_core", "?"),
        ("in_profile", "?"),
        ("language", "S5"),
    ]
)
# Long enough that nobody can choose a subject's name to collide with another's.
_SUBJECT = np.dtype("S16")
# The large arrays.
_READ_IN_PIECES = ("rows", "vectors", "records", "terms", "holders", "counts")


class Span(NamedTuple):
    """One subject's part of a segment."""

    rows: slice
    postings: slice


class Postings(NamedTuple):
    """Which rows have which words and labels, and how often."""

    terms: Keys
    holders: NDArray[np.int32]
    counts: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Segment:
    rows: Table
    vectors: NDArray[np.int8]
    # Each memory as JSON, end to end.
    records: NDArray[np.uint8]
    record_starts: NDArray[np.int64]
    # Sorted, each with where its rows and its postings start.
    subjects: NDArray[np.bytes_]
    starts: NDArray[np.int64]
    # Sorted by subject, then by term.
    terms: Keys
    holders: NDArray[np.int32]
    counts: NDArray[np.uint8]
    # Sorted: the ids of its rows, and those whose rows in earlier segments no longer count.
    ids: Keys
    replaces: Keys

    @classmethod
    def of(
        cls,
        rows: Table,
        owners: Sequence[bytes] | NDArray[np.bytes_],
        vectors: NDArray[np.int8],
        records: Sequence[bytes],
        postings: Postings,
        replaces: Keys,
    ) -> Self:
        """Rows may come in any order. `owners` has the key of each one's subject."""
        subjects, owner = np.unique(np.asarray(owners, _SUBJECT), return_inverse=True)
        order = np.lexsort((rows["arrival"], rows["said"], owner))
        holders = np.argsort(order).astype(np.int32)[postings.holders]
        owner_of_posting = owner[postings.holders]
        by_term = np.lexsort((postings.terms, owner_of_posting))
        sizes = [np.bincount(each, minlength=len(subjects)) for each in (owner, owner_of_posting)]
        ordered = [records[row] for row in order.tolist()]
        return cls(
            rows=rows[order],
            vectors=vectors[order],
            records=np.frombuffer(b"".join(ordered), np.uint8),
            record_starts=np.cumsum([0, *map(len, ordered)]),
            subjects=subjects,
            starts=np.pad(np.cumsum(sizes, axis=1).T, ((1, 0), (0, 0))),
            terms=postings.terms[by_term],
            holders=holders[by_term],
            counts=postings.counts[by_term],
            ids=np.sort(rows["id"]),
            replaces=np.unique(replaces),
        )

    @classmethod
    def mapped(cls, path: Path, *, scattered: bool = False) -> Self:
        """`scattered` is for a reader of a few rows here and there, who takes only slices."""
        arrays = open_arrays(path, _READ_IN_PIECES if scattered else ())
        for name, dtype in (("rows", ROW), ("subjects", _SUBJECT)):
            arrays[name] = arrays[name].view(dtype)
        return cls(**arrays)

    def write(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        as_bytes = {name: arrays[name].view(np.uint8) for name in ("rows", "subjects")}
        write_arrays(path, arrays | as_bytes)

    @property
    def size(self) -> int:
        return max(len(self.rows), len(self.replaces))

    def span(self, subject: bytes) -> Span | None:
        first = int(self.subjects.searchsorted(subject))
        if self.subjects[first : first + 1].tobytes() != subject:
            return None
        return Span(*map(slice, *self.starts[first : first + 2].tolist()))

    def record(self, row: int) -> bytes:
        return self.records[self.record_starts[row] : self.record_starts[row + 1]].tobytes()

    def postings(self, span: Span, terms: Keys) -> list[slice]:
        """For each term, where its postings lie."""
        among = self.terms[span.postings]
        bounds = (span.postings.start + among.searchsorted(terms, side) for side in _SIDES)
        return list(map(slice, *(each.tolist() for each in bounds)))


_SIDES: tuple[Any, Any] = ("left", "right")


def keys_of(texts: Iterable[str]) -> Keys:
    """What stands for each id, word or label."""
    return np.frombuffer(b"".join(_digest(text, 8) for text in texts), "<u8")


def subject_key(subject: str | None) -> bytes:
    return _digest(subject or "", _SUBJECT.itemsize)


def are_among(keys: Keys, sorted_keys: Keys) -> Mask:
    if not len(sorted_keys):
        return np.zeros(len(keys), bool)
    found: Mask = sorted_keys.take(sorted_keys.searchsorted(keys), mode="clip") == keys
    return found


def merged(parts: Sequence[tuple[Segment, Mask]], replaces: Keys) -> Segment:
    """One segment of the rows that are marked in each."""
    owners, records, postings, count = [], list[bytes](), [], 0
    for segment, kept in parts:
        owners.append(np.repeat(segment.subjects, np.diff(segment.starts[:, 0]))[kept])
        whole, bounds = segment.records.tobytes(), pairwise(segment.record_starts.tolist())
        records += (whole[a:b] for (a, b), stays in zip(bounds, kept, strict=True) if stays)
        places, held = count + np.cumsum(kept, dtype=np.int32) - 1, kept[segment.holders]
        postings.append((segment.terms[held], places[segment.holders[held]], segment.counts[held]))
        count += int(kept.sum())
    vectors = [segment.vectors[kept] for segment, kept in parts if kept.any()]
    return Segment.of(
        np.concatenate([segment.rows[kept] for segment, kept in parts]),
        np.concatenate(owners),
        np.concatenate(vectors) if vectors else np.empty((0, 0), np.int8),
        records,
        Postings(*map(np.concatenate, zip(*postings, strict=True))),
        replaces,
    )


def _digest(text: str, size: int) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=size).digest()
