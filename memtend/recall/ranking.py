"""One score for each memory, from its words, its meaning and what was said around it."""

import numpy as np
from numpy.typing import NDArray

from memtend.recall.words import Scores

# An answer often lies in the sentence next to the one that names the topic.
NEIGHBOUR_SHARE = 0.25


def relevance(by_words: Scores, by_meaning: Scores, follows: NDArray[np.bool_]) -> Scores:
    """`follows` marks each memory that was said in one sitting with the memory before it."""
    own = _standardised(by_words) + _standardised(by_meaning)
    lent = np.maximum(own, 0) * NEIGHBOUR_SHARE
    own[1:] += lent[:-1] * follows[1:]
    own[:-1] += lent[1:] * follows[1:]
    return own


def best_first(scores: Scores, count: int) -> NDArray[np.intp]:
    """The places of the highest scores. Of two that tie, the later comes first."""
    if count < len(scores):
        places = np.sort(np.argpartition(scores, -count)[-count:])
    else:
        places = np.arange(len(scores))
    return places[np.argsort(scores[places], kind="stable")[::-1]]


def _standardised(scores: Scores) -> Scores:
    centred: Scores = scores - scores.mean()
    centred /= max(float(np.sqrt(centred @ centred / len(centred))), 1e-6)
    return centred
