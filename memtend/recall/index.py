"""A corpus's recall index: its segments, and the questions that they answer."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property
from typing import Self

import numpy as np
from cachetools import LRUCache

from memtend.models.embedding import embed
from memtend.models.heads.relevance import as_answers, odds_of_fitting
from memtend.publish.segment import Keys, Segment, keys_of, subject_key
from memtend.recall.as_of import last_moment
from memtend.recall.block_builder import BlockBuilder
from memtend.recall.columns import MemoryColumns, Part, parts_of
from memtend.recall.indexing import EVERY_PROJECT, label, metadata_labels
from memtend.recall.ranking import relevance
from memtend.recall.search import MATCH_ODDS, IndexSearch
from memtend.recall.words import full_match, word_scores
from memtend.schemas.memory import Kind
from memtend.schemas.recall import Recall, Recalled

# In log odds, for a memory that has every word of the question.
_FOR_ITS_WORDS = 4.0
# By words alone, a memory must share this much of a word that no other memory has.
_RARE_WORDS_TO_MATCH = 0.5
# In a long message the question stands before or after what was pasted.
_QUERY_END_CHARS = 500
# About 50 MB of columns. An entry counts for a hundred rows more, and for at most all of them.
_CACHED_ROWS, _ROWS_AN_ENTRY = 500_000, 100
_EVERYONE = subject_key(None)
_NONE = keys_of(())


class Index:
    """It never changes, so threads may share it and its files may be deleted."""

    def __init__(
        self,
        segments: Sequence[Segment],
        model: str,
        disputed: Keys = _NONE,
        withdrawn: Keys = _NONE,
    ) -> None:
        self._segments, self._model = segments, model
        self._disputed, self._withdrawn = disputed, withdrawn
        self._gathered = LRUCache[bytes, MemoryColumns](
            _CACHED_ROWS, lambda columns: min(len(columns) + _ROWS_AN_ENTRY, _CACHED_ROWS)
        )
        self._gathering = threading.Lock()

    def without(self, ids: Collection[str]) -> Self:
        """A view that never serves these memories."""
        if not ids:
            return self
        return type(self)(self._segments, self._model, self._disputed, np.sort(keys_of(ids)))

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
        metadata: Mapping[str, object] | None = None,
        exclude: Collection[str] = (),
        as_of: date | None = None,
        limit: int | None = None,
        only_relevant: bool = False,
        by_words_alone: bool = False,
    ) -> Recall:
        """All that stands in scope if it fits the budget; else the core, then the best matches.

        `project` leaves out what belongs to other projects. `tech`, `kind` and `metadata` leave
        out whatever lacks them. `exclude` has the ids of what the agent was given already: one
        that has ended since is shown again, with what holds now. A blank query finds the newest.
        `by_words_alone` loads no model, and gives only matches unless everything fits.
        """
        columns = self._columns(subject)
        served = columns.served(now, _filters(project, tech, kind, metadata))
        builder = BlockBuilder(columns, budget, limit)
        if builder.room <= 0 or not served.any():
            return Recall()

        search = (_by_words if by_words_alone else self._search)(query, columns)
        given = columns.rows_of(exclude)
        if as_of:
            now = min(now, last_moment(as_of))
            held, outdated = served & columns.held_at(last_moment(as_of)), given[:0]
            history = outdated
        else:
            held, ended = served & columns.stands, served & ~columns.stands
            outdated = given[ended[given]]
            history = search.history(ended, outdated)
        held[given] = False

        if only_relevant or limit is not None:
            search.fill_by_score(
                builder, held, history, floor=MATCH_ODDS if only_relevant else -np.inf
            )
            return builder.recall(now, search.scores_of)
        if columns.chars.sum(where=held) <= builder.room:
            everything = BlockBuilder(columns, budget)
            if not everything.add(np.flatnonzero(held)).size:
                search.add_history(everything, held, history)
                return everything.recall(now, search.scores_of)
        if by_words_alone:
            search.fill_by_score(builder, held, history, floor=MATCH_ODDS)
        else:
            search.fill(builder, held, history, outdated)
        return builder.recall(now, search.scores_of)

    def listing(
        self, *, subject: str | None, now: datetime, kind: Kind | None
    ) -> tuple[Iterable[Recalled], int]:
        """What the subject may be served, firmest and then newest first, and how many that is."""
        columns = self._columns(subject)
        rows = np.flatnonzero(columns.served(now, _filters(kind=kind)) & columns.stands)
        return columns.memories(columns.firmest_first(rows), now), len(rows)

    def core(
        self, *, subject: str | None, now: datetime, project: str | None = None
    ) -> list[Recalled]:
        """Constraints, then strong memories, each newest first."""
        columns = self._columns(subject)
        rows = np.flatnonzero(columns.served(now, _filters(project)) & columns.is_core)
        found = columns.memories(rows, now)
        return sorted(_by_id(found), key=lambda m: (m.priority.rank, m.created_at), reverse=True)

    def profile(self, *, subject: str | None, now: datetime) -> list[Recalled]:
        """The subject's standing facts that are not in the core, newest first."""
        columns = self._columns(subject)
        rows = np.flatnonzero(columns.served(now) & columns.in_profile & ~columns.is_core)
        return sorted(_by_id(columns.memories(rows, now)), key=lambda m: m.created_at, reverse=True)

    @cached_property
    def _for_everyone(self) -> list[Part]:
        return parts_of(self._segments, _EVERYONE)

    def _columns(self, subject: str | None) -> MemoryColumns:
        """All that a subject may see: the memories that are for everyone, and its own."""
        key = subject_key(subject)
        with self._gathering:
            if key in self._gathered:
                return self._gathered[key]
            own = [] if key == _EVERYONE else parts_of(self._segments, key)
            # Subjects that have nothing of their own share one entry.
            key = key if own else _EVERYONE
            if key not in self._gathered:
                self._gathered[key] = MemoryColumns(
                    self._segments, (self._for_everyone, own), self._disputed, self._withdrawn
                )
            return self._gathered[key]

    def _search(self, query: str, columns: MemoryColumns) -> IndexSearch:
        if not query.strip():
            odds = np.full(len(columns), -np.inf, np.float32)
            return IndexSearch(columns, odds, columns.said - columns.said.max(), has_question=False)
        query = _ends_of(query)
        [asked] = embed([query], self._model)
        as_said, as_answered = columns.cosines(np.stack([asked, as_answers(asked, self._model)]))
        by_words = word_scores(columns, query)
        odds = odds_of_fitting(as_answered)
        odds += by_words * (_FOR_ITS_WORDS / full_match(query, len(columns)))
        ranks = relevance(by_words, as_said + as_answered, columns.follows)
        return IndexSearch(columns, odds, ranks, has_question=True)


def _by_words(query: str, columns: MemoryColumns) -> IndexSearch:
    scores = word_scores(columns, _ends_of(query))
    in_rare_words = scores / full_match("", len(columns))
    odds = MATCH_ODDS + _FOR_ITS_WORDS * (in_rare_words - _RARE_WORDS_TO_MATCH)
    return IndexSearch(columns, odds.astype(np.float32), scores, has_question=True)


def _ends_of(query: str) -> str:
    is_long = len(query) > 2 * _QUERY_END_CHARS
    return f"{query[-_QUERY_END_CHARS:]} {query[:_QUERY_END_CHARS]}" if is_long else query


def _filters(
    project: str | None = None,
    tech: str | None = None,
    kind: Kind | None = None,
    metadata: Mapping[str, object] | None = None,
) -> Iterator[list[str]]:
    if project is not None:
        yield [label("project", project), EVERY_PROJECT]
    for name, value in (("tech", tech), ("kind", kind)):
        if value is not None:
            yield [label(name, value)]
    yield from ([each] for each in metadata_labels(metadata or {}))


def _by_id(memories: Iterable[Recalled]) -> list[Recalled]:
    return sorted(memories, key=lambda memory: memory.id)
