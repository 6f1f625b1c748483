"""One question's way through an index: which memories fit it, and which of them get a place."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from memtend.models.heads.weights import sigmoid
from memtend.recall.block_builder import BlockBuilder
from memtend.recall.columns import NO_ROW, MemoryColumns, Rows
from memtend.recall.ranking import best_first, reconsidered
from memtend.recall.words import Scores
from memtend.schemas.recall import MATCH_FROM
from memtend.schemas.vectors import Vectors

_T = TypeVar("_T", bound=np.generic)
Mask = NDArray[np.bool_]

# The part of a budget that the core must leave for search results, if there are any.
_SEARCH_SHARE = 1 / 3
# Few lines are shorter, so this bounds how many of the best matches can be of use.
_SHORT_LINE_CHARS = 20
_SPARE_MATCHES = 50
# History must not crowd out what stands.
_MOST_ENDED = 2
_SURE_OF_A_PLACE = 5
MATCH_ODDS = math.log(MATCH_FROM / (1 - MATCH_FROM))


@dataclass
class IndexSearch:
    """The arrays have one place for each row of the spans, and hold for this question alone."""

    columns: MemoryColumns
    vectors: Vectors
    spans: Sequence[slice]
    # The log odds that each fits the question, and its place in the order.
    odds: Scores
    ranks: Scores
    has_question: bool

    def __post_init__(self) -> None:
        self._rows = np.concatenate([np.arange(span.start, span.stop) for span in self.spans])
        self._outdated = 0

    def score_of(self, row: int) -> float:
        return round(float(sigmoid(self.odds[self._place(row)])), 3)

    def history(self, ended: Mask, outdated: Rows) -> Rows:
        """The ended memories to show: the `outdated` ones, then the best that fit.

        An old value often names the matter more plainly, so its successor gets its score.
        """
        places = np.flatnonzero(within(ended, self.spans) & (self.odds >= MATCH_ODDS))
        places = places[np.argsort(-self.odds[places])]
        for place in places.tolist():
            if (successor := self.columns.successor[self._rows[place]]) != NO_ROW:
                at = self._place(successor)
                self.odds[at] = max(self.odds[at], self.odds[place])
                self.ranks[at] = max(self.ranks[at], self.ranks[place])
        self._outdated = len(outdated)
        best = self._rows[places[:_MOST_ENDED]]
        return np.concatenate([outdated, best[~np.isin(best, outdated)]])

    def fill_by_score(self, builder: BlockBuilder, held: Mask, history: Rows, floor: float) -> None:
        """The best matches alone, be they of the core or not."""
        places = np.flatnonzero(within(held, self.spans) & (self.odds >= floor))
        scores = self.odds if self.has_question else self.ranks
        builder.add(self._rows[places[best_first(scores[places], _shortlist(builder))]])
        self.add_history(builder, held, history)

    def fill(self, builder: BlockBuilder, held: Mask, history: Rows) -> None:
        """The core with its constraints first, and the best of the rest."""
        columns, rows, count = self.columns, self._rows, _shortlist(builder)
        fits = within(held, self.spans) & (within(columns.chars, self.spans) <= builder.room)
        is_core = within(columns.is_core, self.spans)
        core = np.flatnonzero(fits & is_core)
        core = core[np.lexsort((-self.ranks[core], -columns.rank[rows[core]]))][:count]
        others = np.flatnonzero(fits & ~is_core)
        others = others[best_first(self.ranks[others], count)]
        found = rows[others]
        if self.has_question:
            order = reconsidered(self.ranks[others], self.vectors[found], columns.sitting[found])
            found = found[order]

        left = builder.add(rows[core], sparing=int(builder.room * _SEARCH_SHARE))
        self.add_history(builder, held, history[: self._outdated])
        if self.has_question:
            builder.add(found[:1])
            # The order by rank favours a match's company, which a small budget has no room for.
            builder.add(rows[others[best_first(self.odds[others], _SURE_OF_A_PLACE)]])
        self.add_history(builder, held, history)
        builder.add(found)
        builder.add(left)

    def add_history(self, builder: BlockBuilder, held: Mask, history: Rows) -> None:
        """An ended memory is shown only beside what stands in its place, if anything does."""
        for row in history.tolist():
            successor = int(self.columns.successor[row])
            if (
                successor == NO_ROW
                or not held[successor]
                or not builder.add(np.array([successor])).size
            ):
                builder.add(np.array([row]))

    def _place(self, row: int) -> int:
        return int(self._rows.searchsorted(row))


def within(column: NDArray[_T], spans: Sequence[slice]) -> NDArray[_T]:
    return column[spans[0]] if len(spans) == 1 else np.concatenate([column[s] for s in spans])


def _shortlist(builder: BlockBuilder) -> int:
    return builder.room // _SHORT_LINE_CHARS + _SPARE_MATCHES
