"""Search by words: BM25, as Lucene has it, over the memories that a subject may see."""

import math

import numpy as np
from numpy.typing import NDArray

from memtend.recall.columns import MemoryColumns
from memtend.text.languages import ENGLISH
from memtend.text.search_terms import terms

Scores = NDArray[np.float32]

# BM25's k1 and b.
_SATURATION, _BY_LENGTH = 1.2, 0.5


def word_scores(columns: MemoryColumns, query: str) -> Scores:
    scores = np.zeros(len(columns), np.float32)
    mean_length = max(1.0, float(columns.words.mean()))
    # A query is too short to show its language, so it is stemmed in each that the memories have.
    stems = {term for each in (ENGLISH, *columns.languages) for term in terms(query, each)}
    for rows, counts in columns.holders(sorted(stems)):
        damping = _SATURATION * (1 - _BY_LENGTH + _BY_LENGTH * columns.words[rows] / mean_length)
        scores[rows] += _rarity(len(rows), len(columns)) * counts / (counts + damping)
    return scores


def full_match(query: str, rows: int) -> float:
    """About what a memory would score that had each of the query's words, were they rare."""
    return max(1, len(set(terms(query)))) * _rarity(1, rows) / (1 + _SATURATION)


def _rarity(holders: int, rows: int) -> float:
    return math.log1p((rows - holders + 0.5) / (holders + 0.5))
