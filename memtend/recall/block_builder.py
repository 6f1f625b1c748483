"""Filling a block with memories, never past its budget."""

import math
from collections.abc import Callable
from datetime import date, datetime
from functools import lru_cache

import numpy as np

from memtend.recall import block
from memtend.recall.columns import MemoryColumns, Rows
from memtend.schemas.base import CHARS_PER_TOKEN
from memtend.schemas.recall import Recall


class BlockBuilder:
    def __init__(self, columns: MemoryColumns, budget: int, limit: int | None = None) -> None:
        self._columns = columns
        self._limit = math.inf if limit is None else limit
        self._core: list[int] = []
        self._found: list[int] = []
        self._taken: set[int] = set()
        self._days: set[int] = set()
        # The characters that are still free.
        self.room = budget * CHARS_PER_TOKEN - block.FRAME_CHARS

    def add(self, rows: Rows, *, sparing: int = 0) -> Rows:
        """Take each row in turn if it leaves `sparing` characters free, and return the others."""
        columns, left = self._columns, []
        needed = (rows, columns.chars[rows], columns.day[rows], columns.is_core[rows])
        for row, chars, day, is_core in zip(*(c.tolist() for c in needed), strict=True):
            if row in self._taken:
                continue
            if is_core:
                chars += _date_chars(day) + block.CORE_DATE_CHARS
                chars += 0 if self._core else block.CORE_HEADING_CHARS
            elif day not in self._days:
                chars += _date_chars(day) + block.HEADING_CHARS
            if chars > self.room - sparing or len(self._taken) >= self._limit:
                left.append(row)
                continue
            self.room -= chars
            self._taken.add(row)
            if is_core:
                self._core.append(row)
            else:
                self._found.append(row)
                self._days.add(day)
        return np.array(left, np.intp)

    def recall(self, now: datetime, scores_of: Callable[[Rows], list[float]]) -> Recall:
        columns = self._columns
        core_rows = columns.firmest_first(np.array(self._core, np.intp))
        found_rows = columns.newest_first(np.array(self._found, np.intp))
        core, found = (
            [
                memory.but(score=score)
                for memory, score in zip(columns.memories(rows, now), scores_of(rows), strict=True)
            ]
            for rows in (core_rows, found_rows)
        )
        return Recall(text=block.render_recall(core, found), memories=(*core, *found))


@lru_cache(maxsize=1 << 14)
def _date_chars(day: int) -> int:
    return len(block.spell(date.fromordinal(day)))
