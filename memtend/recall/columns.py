"""The memories that one subject may see, gathered from the segments into columns.

Everything here derives from those memories alone, so no score depends on how segments were cut.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from memtend.publish.segment import ROW, Keys, Mask, Segment, Span, are_among, keys_of
from memtend.recall import block
from memtend.recall.indexing import quantised
from memtend.schemas.base import in_utc
from memtend.schemas.recall import Recalled
from memtend.schemas.vectors import Vectors

Rows = NDArray[np.intp]
NO_ROW = -1

# Memories further apart than this were not said in one sitting.
_SITTING_SECONDS = 30 * 60
# A day is over once it is over everywhere.
_LATEST_ZONE = timedelta(hours=12)


class Part(NamedTuple):
    """One subject's rows in one segment."""

    segment: Segment
    span: Span
    # The segment's place in the index.
    age: int


def parts_of(segments: Sequence[Segment], subject: bytes) -> list[Part]:
    spans = enumerate(segment.span(subject) for segment in segments)
    return [Part(segments[age], span, age) for age, span in spans if span]


class MemoryColumns:
    """A row for each memory: one subject after another, each in the order of what was said."""

    def __init__(
        self,
        segments: Sequence[Segment],
        of_each_subject: Sequence[Sequence[Part]],
        disputed: Keys,
        withdrawn: Keys,
    ) -> None:
        self._parts = parts = [part for each in of_each_subject for part in each]
        # A place counts through all rows of the parts, those that were replaced too.
        sizes = [part.span.rows.stop - part.span.rows.start for part in parts]
        self._starts = np.cumsum([0, *sizes])
        found = b"".join(part.segment.rows[part.span.rows].tobytes() for part in parts)
        every = np.frombuffer(found, ROW)
        ages = np.repeat([part.age for part in parts], sizes)
        owners = np.repeat([n for n, each in enumerate(of_each_subject) for _ in each], sizes)

        places = np.flatnonzero(_still_count(every["id"].copy(), ages, segments, withdrawn))
        order = np.lexsort((every["arrival"][places], every["said"][places], owners[places]))
        self._places = places = places[order]
        self._row_at = np.full(len(every), NO_ROW)
        self._row_at[places] = np.arange(len(places))

        self._ids: Keys = every["id"][places]
        self._scales: Vectors = every["scale"][places]
        self._expires: NDArray[np.float64] = every["expires"][places]
        self._valid_from: NDArray[np.float64] = every["valid_from"][places]
        self._valid_to: NDArray[np.float64] = every["valid_to"][places]
        self._disputed = are_among(self._ids, disputed)
        self.said: NDArray[np.float64] = every["said"][places]
        self.rank: NDArray[np.int8] = every["rank"][places]
        self.day: NDArray[np.int32] = every["day"][places]
        self.words: NDArray[np.int32] = every["words"][places]
        self.is_core: Mask = every["is_core"][places]
        self.in_profile: Mask = every["in_profile"][places]
        self.languages = sorted(each.decode() for each in set(every["language"][places].tolist()))
        # The length of each memory's line in a block.
        self.chars = every["chars"][places] + self._disputed * len(block.DISPUTED)
        self.stands: Mask = np.isinf(self._valid_to)
        self.follows: Mask = np.diff(self.said, prepend=-np.inf) <= _SITTING_SECONDS
        self.follows &= np.diff(owners[places], prepend=-1) == 0
        self.sitting = np.cumsum(~self.follows, dtype=np.int32)
        self.sitting_sizes = np.bincount(self.sitting)
        self.successor = self._last_successors(every["successor"][places])

    def __len__(self) -> int:
        return len(self._ids)

    def memories(self, rows: Rows, now: datetime) -> Iterable[Recalled]:
        today = (now - _LATEST_ZONE).date()
        for (segment, row), disputed in zip(self._sources(rows), self._disputed[rows], strict=True):
            memory = Recalled.model_validate_json(segment.record(row))
            has_passed = bool(memory.planned_for and memory.planned_for < today)
            is_plain = not (has_passed or disputed)
            yield memory if is_plain else memory.but(has_passed=has_passed, disputed=bool(disputed))

    def vectors(self, rows: Rows) -> Vectors:
        found = [segment.vectors[row : row + 1][0] for segment, row in self._sources(rows)]
        steps = np.array(found, np.float32)
        scaled: Vectors = steps * self._scales[rows, None] if len(rows) else steps
        return scaled

    def cosines(self, queries: Vectors) -> Vectors:
        """For each query, its product with every row. Sums of whole steps are exact."""
        steps, scales = quantised(queries)
        products = [
            np.asarray(numkong.cdist(segment.vectors[span.rows], steps, "dot"))
            for segment, span, _ in self._parts
        ]
        whole = np.concatenate(products, dtype=np.float32).take(self._places, axis=0).T
        scaled: Vectors = np.multiply(whole, self._scales, order="C") * scales[:, None]
        return scaled

    def holders(self, terms: Sequence[str]) -> list[tuple[Rows, NDArray[np.uint8]]]:
        """For each word or label, the rows that have it, and how often each does."""
        keys = keys_of(terms)
        rows = [[np.empty(0, np.intp)] for _ in terms]
        counts = [[np.empty(0, np.uint8)] for _ in terms]
        for (segment, span, *_), start in zip(self._parts, self._starts.tolist(), strict=False):
            for term, found in enumerate(segment.postings(span, keys)):
                if found.start < found.stop:
                    places = segment.holders[found] + (start - span.rows.start)
                    rows[term].append(self._row_at[places])
                    counts[term].append(segment.counts[found])
        joined = zip(map(np.concatenate, rows), map(np.concatenate, counts), strict=True)
        return [(held[held != NO_ROW], times[held != NO_ROW]) for held, times in joined]

    @cached_property
    def rarity(self) -> Vectors:
        """For each row, the sum over its words of how rare each is among these memories."""
        terms, rows = [np.empty(0, np.uint64)], [np.empty(0, np.intp)]
        for (segment, span, _), start in zip(self._parts, self._starts.tolist(), strict=False):
            holders = self._row_at[segment.holders[span.postings] + (start - span.rows.start)]
            terms.append(segment.terms[span.postings][holders != NO_ROW])
            rows.append(holders[holders != NO_ROW])
        # Each part's terms are sorted already, which a stable sort makes use of.
        order = np.argsort(every := np.concatenate(terms), kind="stable")
        firsts = np.flatnonzero(np.diff(every[order], prepend=np.uint64(0)))
        counts = np.diff(firsts, append=len(order))
        rarities = np.repeat(np.log(len(self) / counts), counts)
        return np.bincount(np.concatenate(rows)[order], rarities, len(self)).astype(np.float32)

    def served(self, now: datetime, filters: Iterable[Sequence[str]] = ()) -> Mask:
        """For each row, whether it is unexpired, and has one label of each filter."""
        served: Mask = self._expires > in_utc(now).timestamp()
        for labels in filters:
            labelled = np.zeros(len(self), bool)
            for rows, _ in self.holders(labels):
                labelled[rows] = True
            served &= labelled
        return served

    def held_at(self, moment: datetime) -> Mask:
        seconds = in_utc(moment).timestamp()
        held: Mask = (self._valid_from <= seconds) & (seconds < self._valid_to)
        return held

    def rows_of(self, ids: Collection[str]) -> Rows:
        rows = self._rows_with(keys_of(ids))
        return np.extract(rows != NO_ROW, rows)

    def newest_first(self, rows: Rows) -> Rows:
        """Memories of the same moment stay in the order in which they were said."""
        return rows[np.lexsort((rows, ~self.stands[rows], -self.said[rows]))]

    def firmest_first(self, rows: Rows) -> Rows:
        rows = self.newest_first(rows)
        return rows[np.argsort(-self.rank[rows], kind="stable")]

    def _sources(self, rows: Rows) -> Iterable[tuple[Segment, int]]:
        places = self._places[rows]
        numbers = self._starts.searchsorted(places, "right") - 1
        nths = places - self._starts[numbers]
        for number, nth in zip(numbers.tolist(), nths.tolist(), strict=True):
            part = self._parts[number]
            yield part.segment, part.span.rows.start + nth

    def _last_successors(self, successors: Keys) -> Rows:
        """For each memory, the row of what stands in its place now."""
        last = np.full(len(self), NO_ROW)
        ended = np.flatnonzero(~self.stands)[::-1]
        # A successor was said later, so its own is known by the time that it is needed.
        for row, successor in zip(ended, self._rows_with(successors[ended]), strict=True):
            if successor != NO_ROW:
                last[row] = successor if self.stands[successor] else last[successor]
        return last

    def _rows_with(self, keys: Keys) -> Rows:
        if not len(keys) or not len(self):
            return np.full(len(keys), NO_ROW)
        rows = self._by_id.take(self._ids.searchsorted(keys, sorter=self._by_id), mode="clip")
        return np.where(self._ids[rows] == keys, rows, NO_ROW)

    @cached_property
    def _by_id(self) -> Rows:
        return np.argsort(self._ids)


def _still_count(ids: Keys, ages: Rows, segments: Sequence[Segment], withdrawn: Keys) -> Mask:
    gone = are_among(ids, withdrawn)
    for age, segment in enumerate(segments):
        if len(segment.replaces):
            gone |= (ages < age) & are_among(ids, segment.replaces)
    return ~gone
