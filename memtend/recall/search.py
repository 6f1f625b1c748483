"""One question's way through an index: which memories fit it, and which of them get a place."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memtend.models.heads.weights import sigmoid
from memtend.publish.segment import Mask
from memtend.recall.block_builder import BlockBuilder
from memtend.recall.columns import NO_ROW, MemoryColumns, Rows
from memtend.recall.ranking import best_first, reconsidered
from memtend.recall.words import Scores
from memtend.schemas.recall import MATCH_FROM

# The part of a budget that the core must leave for search results, if there are any.
_SEARCH_SHARE = 1 / 3
# Few lines are shorter, so this bounds how many of the best matches can be of use.
_SHORT_LINE_CHARS = 20
_SPARE_MATCHES = 50
# History must not crowd out what stands.
_MOST_ENDED = 2
_SURE_OF_A_PLACE = 5
_LONG_SITTING = 8
MATCH_ODDS = math.log(MATCH_FROM / (1 - MATCH_FROM))


@dataclass(frozen=True)
class IndexSearch:
    columns: MemoryColumns
    # For this question, the log odds that each row fits, and its place in the order.
    odds: Scores
    ranks: NDArray[Any]
    has_question: bool

    def scores_of(self, rows: Rows) -> list[float]:
        return [round(score, 3) for score in sigmoid(self.odds[rows]).tolist()]

    def history(self, ended: Mask, outdated: Rows) -> Rows:
        """The ended memories to show: the `outdated` ones, then the best that fit.

        An old value often names the matter more plainly, so its successor gets its score.
        """
        rows = np.flatnonzero(ended & (self.odds >= MATCH_ODDS))
        rows = rows[np.argsort(-self.odds[rows])]
        for row in rows.tolist():
            if (successor := self.columns.successor[row]) != NO_ROW:
                self.odds[successor] = max(self.odds[successor], self.odds[row])
                self.ranks[successor] = max(self.ranks[successor], self.ranks[row])
        best = [row for row in rows[:_MOST_ENDED].tolist() if row not in outdated]
        return np.array([*outdated, *best], np.intp)

    def fill_by_score(self, builder: BlockBuilder, held: Mask, history: Rows, floor: float) -> None:
        """The best matches alone, be they of the core or not."""
        rows = np.flatnonzero(held & (self.odds >= floor))
        scores = self.odds if self.has_question else self.ranks
        builder.add(rows[best_first(scores[rows], _shortlist(builder))])
        self.add_history(builder, held, history)

    def fill(self, builder: BlockBuilder, held: Mask, history: Rows, outdated: Rows) -> None:
        """The core with its constraints first, and the best of the rest."""
        columns, count = self.columns, _shortlist(builder)
        fits = held & (columns.chars <= builder.room)
        core = np.flatnonzero(fits & columns.is_core)
        core = core[np.lexsort((-self.ranks[core], -columns.rank[core]))][:count]
        others = np.flatnonzero(fits & ~columns.is_core)
        found = others = others[best_first(self.ranks[others], count)]
        if self.has_question:
            particulars = columns.rarity[found] / columns.chars[found]
            vectors, sittings = columns.vectors(found), columns.sitting[found]
            found = found[reconsidered(self.ranks[found], vectors, sittings, particulars)]

        left = builder.add(core, sparing=int(builder.room * _SEARCH_SHARE))
        self.add_history(builder, held, outdated)
        if self.has_question:
            builder.add(found[:1])
            # The order by rank favours long sittings, whose memories lend each other their scores.
            fitting = others[best_first(self.odds[others], _SURE_OF_A_PLACE)]
            builder.add(fitting[:1])
            builder.add(fitting[columns.sitting_sizes[columns.sitting[fitting]] < _LONG_SITTING])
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


def _shortlist(builder: BlockBuilder) -> int:
    return builder.room // _SHORT_LINE_CHARS + _SPARE_MATCHES
