"""A corpus's recall index: written once into a folder, then served from memory."""

import copy
import json
from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Self

import numpy as np

from memtend.errors import MemtendError
from memtend.models.embedding import embed
from memtend.models.heads.relevance import as_answers, odds_of_fitting
from memtend.publish.manifest import INDEX_FORMAT
from memtend.recall.as_of import last_moment
from memtend.recall.block_builder import BlockBuilder
from memtend.recall.columns import MemoryColumns, write_columns
from memtend.recall.ranking import relevance
from memtend.recall.search import MATCH_ODDS, IndexSearch, Mask, within
from memtend.recall.words import Words, write_words
from memtend.schemas.memory import Kind
from memtend.schemas.recall import Recall, Recalled
from memtend.schemas.vectors import Vectors

# In log odds, for a memory that has every word of the question.
_FOR_ITS_WORDS = 4.0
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
        as_of: date | None = None,
        limit: int | None = None,
        only_relevant: bool = False,
    ) -> Recall:
        """All that stands in scope if it fits the budget; else the core, then the best matches.

        `project` leaves out what belongs to other projects. `tech` and `kind` leave out whatever
        lacks them. `exclude` has the ids of what the agent was given already: one that has ended
        since is shown again, with what holds now. A blank query finds the newest.
        """
        columns = self._columns
        spans = columns.spans(subject)
        served = columns.served(spans, now, project=project, tech=tech, kind=kind)
        builder = BlockBuilder(columns, budget, limit)
        if builder.room <= 0 or not served.any():
            return Recall()

        search, given = self._search(query, spans), columns.rows_of(exclude)
        if as_of:
            now = min(now, last_moment(as_of))
            held, history = served & columns.held_at(last_moment(as_of)), given[:0]
        else:
            held, ended = served & columns.stands, served & ~columns.stands
            history = search.history(ended, outdated=given[ended[given]])
        held[given] = False

        if only_relevant or limit is not None:
            search.fill_by_score(
                builder, held, history, floor=MATCH_ODDS if only_relevant else -np.inf
            )
            return builder.recall(now, search.score_of)
        if columns.chars.sum(where=held) <= builder.room:
            everything = BlockBuilder(columns, budget)
            if not everything.add(np.flatnonzero(held)).size:
                search.add_history(everything, held, history)
                return everything.recall(now, search.score_of)
        search.fill(builder, held, history)
        return builder.recall(now, search.score_of)

    def listing(
        self, *, subject: str | None, now: datetime, kind: Kind | None
    ) -> tuple[Iterator[Recalled], int]:
        """What the subject may be served, firmest and then newest first, and how many that is."""
        columns = self._columns
        rows = np.flatnonzero(
            columns.served(columns.spans(subject), now, kind=kind) & columns.stands
        )
        return (columns.memory(row, now) for row in columns.firmest_first(rows).tolist()), len(rows)

    def core(self, *, subject: str | None, now: datetime) -> list[Recalled]:
        """Constraints, then strong memories, each newest first."""
        memories = self._marked(self._columns.is_core, subject, now)
        return sorted(memories, key=lambda m: (m.priority.rank, m.created_at), reverse=True)

    def profile(self, *, subject: str | None, now: datetime) -> list[Recalled]:
        """The subject's standing facts that are not in the core, newest first."""
        memories = self._marked(self._columns.in_profile & ~self._columns.is_core, subject, now)
        return sorted(memories, key=lambda memory: memory.created_at, reverse=True)

    def _marked(self, marks: Mask, subject: str | None, now: datetime) -> list[Recalled]:
        columns = self._columns
        rows = np.flatnonzero(columns.served(columns.spans(subject), now) & marks)
        return sorted((columns.memory(row, now) for row in rows.tolist()), key=lambda m: m.id)

    def _search(self, query: str, spans: Sequence[slice]) -> IndexSearch:
        columns = self._columns
        if not query.strip():
            said = within(columns.said, spans)
            odds, ranks = np.full(len(said), -np.inf), said - said.max()
            return IndexSearch(columns, self._vectors, spans, odds, ranks, has_question=False)
        if len(query) > 2 * _QUERY_END_CHARS:
            query = f"{query[-_QUERY_END_CHARS:]} {query[:_QUERY_END_CHARS]}"
        [asked] = embed([query], self._model)
        both = np.stack([asked, as_answers(asked, self._model)], axis=1)
        as_said, as_answered = np.concatenate([self._vectors[span] @ both for span in spans]).T
        by_words = self._words.scores(query, spans)
        odds = odds_of_fitting(as_answered)
        odds += by_words * (_FOR_ITS_WORDS / self._words.full_match(query, len(by_words)))
        ranks = relevance(by_words, as_said + as_answered, within(columns.follows, spans))
        return IndexSearch(columns, self._vectors, spans, odds, ranks, has_question=True)
