"""A corpus's recall index: written once into a folder, then served from memory."""

import copy
import json
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from memtend.errors import MemtendError
from memtend.models.embedding import embed
from memtend.publish.manifest import INDEX_FORMAT
from memtend.recall.block_builder import BlockBuilder
from memtend.recall.columns import MemoryColumns, Rows, write_columns
from memtend.recall.ranking import best_first, reconsidered, relevance
from memtend.recall.words import Scores, Words, write_words
from memtend.schemas.memory import Kind
from memtend.schemas.recall import Recall, Recalled
from memtend.schemas.vectors import Vectors

_T = TypeVar("_T", bound=np.generic)

# The part of a budget that the core must leave for search results, if there are any.
_SEARCH_SHARE = 1 / 3
# Few lines are shorter, so this bounds how many of the best matches can be of use.
_SHORT_LINE_CHARS = 20
_SPARE_MATCHES = 50
# In a long message the question stands before or after what was pasted.
_QUERY_END_CHARS = 500


def write_index(folder: Path, memories: Sequence[Recalled], vectors: Vectors, model: str) -> None:
    """Write memories, given in the order in which they were said, with a vector for each."""
    if len(vectors) != len(memories):
        raise ValueError(f"{len(memories)} memories came with {len(vectors)} vectors")
    subjects = [(memory.subject is not None, memory.subject or "") for memory in memories]
    order = sorted(range(len(memories)), key=subjects.__getitem__)
    grouped = [memories[row] for row in order]
    folder.mkdir(parents=True, exist_ok=True)
    write_columns(folder, grouped)
    write_words(folder, map(_searchable, grouped))
    np.save(folder / "vectors.npy", np.asarray(vectors, np.float32)[order])
    (folder / "index.json").write_text(
        json.dumps({"format": INDEX_FORMAT, "model": model}), "utf-8"
    )


def _searchable(memory: Recalled) -> str:
    return " ".join(
        (memory.text, memory.project or "", *memory.tech, str(memory.created_at.date()))
    )


class Index:
    """Immutable once loaded, so threads may share it and its folder may be deleted."""

    def __init__(self, folder: Path) -> None:
        about = json.loads((folder / "index.json").read_bytes())
        if about["format"] > INDEX_FORMAT:
            raise MemtendError(
                f"The recall index in {folder} was written by a newer memtend. Upgrade this one."
            )
        self._model: str = about["model"]
        self._columns = MemoryColumns(folder)
        self._words = Words(folder)
        self._vectors: Vectors = np.load(folder / "vectors.npy")

    def without(self, ids: Collection[str]) -> Self:
        """A view that never serves these memories."""
        view = copy.copy(self)
        view._columns = self._columns.without(ids)
        return view

    def recall(
        self,
        query: str,
        *,
        subject: str | None,
        budget: int,
        now: datetime,
        project: str | None = None,
        tech: str | None = None,
        kind: Kind | None = None,
        exclude: Collection[str] = (),
    ) -> Recall:
        """Everything in scope if it fits the budget; otherwise the core, then the best matches.

        `project` leaves out what belongs to other projects. `tech` and `kind` leave out whatever
        lacks them, and `exclude` the memories with those ids. A blank query finds the newest.
        """
        columns = self._columns
        spans = columns.spans(subject)
        served = columns.served(spans, now, project=project, tech=tech, kind=kind, exclude=exclude)
        builder = BlockBuilder(columns, budget)
        if builder.room <= 0 or not served.any():
            return Recall()
        if columns.chars.sum(where=served) <= builder.room:
            everything = BlockBuilder(columns, budget)
            if not everything.add(np.flatnonzero(served)).size:
                return everything.recall()

        core, others = self._ranked(query, spans, served, builder.room)
        core = builder.add(core, sparing=int(builder.room * _SEARCH_SHARE))
        builder.add(others)
        builder.add(core)
        return builder.recall()

    def listing(
        self, *, subject: str | None, now: datetime, kind: Kind | None
    ) -> tuple[Iterator[Recalled], int]:
        """What the subject may be served, firmest and then newest first, and how many that is."""
        columns = self._columns
        rows = np.flatnonzero(columns.served(columns.spans(subject), now, kind=kind))
        return map(columns.memory, columns.firmest_first(rows).tolist()), len(rows)

    def core(self, *, subject: str | None, now: datetime) -> list[Recalled]:
        """Constraints, then strong memories, each newest first."""
        columns = self._columns
        rows = np.flatnonzero(columns.served(columns.spans(subject), now) & columns.is_core)
        memories = sorted(map(columns.memory, rows.tolist()), key=lambda memory: memory.id)
        return sorted(memories, key=lambda m: (m.priority.rank, m.created_at), reverse=True)

    def _ranked(
        self, query: str, spans: Sequence[slice], served: NDArray[np.bool_], room: int
    ) -> tuple[Rows, Rows]:
        """The core with its constraints first, and a shortlist of the rest, each best first."""
        columns = self._columns
        rows = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        fits = _within(served, spans) & (_within(columns.chars, spans) <= room)
        is_core = _within(columns.is_core, spans)
        if query.strip():
            scores = self._scores(query, spans)
        else:
            said = _within(columns.said, spans)
            scores = (said - said.max()).astype(np.float32)

        count = room // _SHORT_LINE_CHARS + _SPARE_MATCHES
        core = np.flatnonzero(fits & is_core)
        core = core[np.lexsort((-scores[core], -columns.rank[rows[core]]))][:count]
        others = np.flatnonzero(fits & ~is_core)
        others = others[best_first(scores[others], count)]
        found = rows[others]
        if query.strip():
            found = found[
                reconsidered(scores[others], self._vectors[found], columns.sitting[found])
            ]
        return rows[core], found

    def _scores(self, query: str, spans: Sequence[slice]) -> Scores:
        if len(query) > 2 * _QUERY_END_CHARS:
            query = f"{query[-_QUERY_END_CHARS:]} {query[:_QUERY_END_CHARS]}"
        asked = embed([query], self._model)[0]
        by_meaning = np.concatenate([self._vectors[span] @ asked for span in spans])
        follows = _within(self._columns.follows, spans)
        return relevance(self._words.scores(query, spans), by_meaning, follows)


def _within(column: NDArray[_T], spans: Sequence[slice]) -> NDArray[_T]:
    return column[spans[0]] if len(spans) == 1 else np.concatenate([column[s] for s in spans])
