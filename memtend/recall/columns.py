"""The memories of an index, with columns that filter and measure them without parsing any."""

import copy
import json
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from memtend.recall import block
from memtend.schemas.base import in_utc
from memtend.schemas.memory import Kind, Priority, Scope
from memtend.schemas.recall import Recalled

Rows = NDArray[np.intp]
NO_ROW = -1

# Memories further apart than this were not said in one sitting.
_SITTING_SECONDS = 30 * 60
# A day is over once it is over everywhere.
_LATEST_ZONE = timedelta(hours=12)
_RANKS = {priority: priority.rank for priority in Priority}


def write_columns(folder: Path, memories: Sequence[Recalled]) -> None:
    """Each subject's memories must lie together, in the order in which they were said."""
    spans: dict[str | None, list[int]] = {}
    labels: dict[str, list[int]] = {}
    for row, memory in enumerate(memories):
        spans.setdefault(memory.subject, [row, row])[1] = row + 1
        for label in _labels(memory):
            labels.setdefault(label, []).append(row)
    records = [memory.model_dump_json(exclude_defaults=True).encode() for memory in memories]
    said = np.array([memory.created_at.timestamp() for memory in memories])
    follows = np.abs(np.diff(said, prepend=-np.inf)) <= _SITTING_SECONDS
    follows[[start for start, _ in spans.values()]] = False
    np.savez(
        folder / "catalogue.npz",
        offsets=np.cumsum([0, *map(len, records)]),
        said=said,
        follows=follows,
        day=np.array([memory.created_at.toordinal() for memory in memories], np.int32),
        expires=np.array([m.expires_at.timestamp() if m.expires_at else np.inf for m in memories]),
        is_core=np.array([m.priority.is_core and not m.valid_to for m in memories], bool),
        in_profile=np.array([memory.in_profile for memory in memories], bool),
        valid_from=np.array([memory.valid_from.timestamp() for memory in memories]),
        valid_to=np.array([m.valid_to.timestamp() if m.valid_to else np.inf for m in memories]),
        successor=np.array(_last_successors(memories), np.int32),
        rank=np.array([_RANKS[memory.priority] for memory in memories], np.int8),
        chars=np.array([_most_chars(memory) for memory in memories], np.int32),
    )
    (folder / "memories.bin").write_bytes(b"".join(records))
    names = {"ids": [m.id for m in memories], "spans": list(spans.items()), "labels": labels}
    (folder / "catalogue.json").write_text(json.dumps(names), "utf-8")


def _most_chars(memory: Recalled) -> int:
    return len(block.line(memory.but(has_passed=True) if memory.planned_for else memory))


def _last_successors(memories: Sequence[Recalled]) -> list[int]:
    """For each memory, the row of what stands in its place now."""
    rows = {memory.id: row for row, memory in enumerate(memories)}
    last = [NO_ROW] * len(memories)
    # A successor was said later, so its own is known by the time that it is needed.
    for row, memory in reversed(list(enumerate(memories))):
        if (successor := rows.get(memory.superseded_by or "")) is not None:
            last[row] = last[successor] if memories[successor].valid_to else successor
    return last


def _labels(memory: Recalled) -> list[str]:
    labels = [f"kind:{memory.kind}", *(f"tech:{tech.casefold()}" for tech in memory.tech)]
    if memory.project is None or memory.scope is not Scope.PROJECT:
        return [*labels, "every project"]
    return [*labels, f"project:{memory.project.casefold()}"]


class MemoryColumns:
    def __init__(self, folder: Path) -> None:
        names = json.loads((folder / "catalogue.json").read_bytes())
        self._rows = {memory_id: row for row, memory_id in enumerate(names["ids"])}
        self._spans = {subject: slice(*bounds) for subject, bounds in names["spans"]}
        self._labels = {label: np.array(rows) for label, rows in names["labels"].items()}
        self._records = (folder / "memories.bin").read_bytes()
        with np.load(folder / "catalogue.npz") as columns:
            self._offsets, self._expires = columns["offsets"], columns["expires"]
            self.said: NDArray[np.float64] = columns["said"]
            self.rank: NDArray[np.int8] = columns["rank"]
            self.day: NDArray[np.int32] = columns["day"]
            self.follows: NDArray[np.bool_] = columns["follows"]
            self.is_core: NDArray[np.bool_] = columns["is_core"]
            # The length of each memory's line in a block.
            self.chars: NDArray[np.int32] = columns["chars"]
            # An index of format 1 has none of these.
            never = np.full(len(self.said), np.inf)
            self._valid_from = columns.get("valid_from", self.said)
            self._valid_to = columns.get("valid_to", never)
            self.in_profile: NDArray[np.bool_] = columns.get("in_profile", never < 0)
            self.successor: Rows = columns.get("successor", np.full(len(never), NO_ROW))
        self.stands: NDArray[np.bool_] = np.isinf(self._valid_to)
        self.sitting = np.cumsum(~self.follows, dtype=np.int32)

    def without(self, ids: Collection[str]) -> Self:
        """A view in which these count as long expired."""
        view = copy.copy(self)
        view._expires = self._expires.copy()
        view._expires[self.rows_of(ids)] = -np.inf
        return view

    def memory(self, row: int, now: datetime) -> Recalled:
        start, stop = self._offsets[row : row + 2].tolist()
        memory = Recalled.model_validate_json(self._records[start:stop])
        has_passed = memory.planned_for and memory.planned_for < (now - _LATEST_ZONE).date()
        return memory.but(has_passed=True) if has_passed else memory

    def held_at(self, moment: datetime) -> NDArray[np.bool_]:
        seconds = in_utc(moment).timestamp()
        held: NDArray[np.bool_] = (self._valid_from <= seconds) & (seconds < self._valid_to)
        return held

    def rows_of(self, ids: Collection[str]) -> Rows:
        return np.array([self._rows[key] for key in ids if key in self._rows], np.intp)

    def spans(self, subject: str | None) -> list[slice]:
        """All that a subject may see: the memories that are for everyone, and its own."""
        return [self._spans[key] for key in dict.fromkeys((None, subject)) if key in self._spans]

    def served(
        self,
        spans: Sequence[slice],
        now: datetime,
        *,
        project: str | None = None,
        tech: str | None = None,
        kind: Kind | None = None,
    ) -> NDArray[np.bool_]:
        """For each row, whether it lies in the spans, is unexpired and passes the filters."""
        served = np.zeros(len(self._expires), bool)
        for span in spans:
            served[span] = self._expires[span] > in_utc(now).timestamp()
        if project is not None:
            served &= self._labelled(f"project:{project.casefold()}", "every project")
        if tech is not None:
            served &= self._labelled(f"tech:{tech.casefold()}")
        if kind is not None:
            served &= self._labelled(f"kind:{kind}")
        return served

    def newest_first(self, rows: Rows) -> Rows:
        """Memories of the same moment stay in the order in which they were said."""
        return rows[np.lexsort((rows, ~self.stands[rows], -self.said[rows]))]

    def firmest_first(self, rows: Rows) -> Rows:
        rows = self.newest_first(rows)
        return rows[np.argsort(-self.rank[rows], kind="stable")]

    def _labelled(self, *labels: str) -> NDArray[np.bool_]:
        labelled = np.zeros(len(self._expires), bool)
        for label in self._labels.keys() & labels:
            labelled[self._labels[label]] = True
        return labelled
