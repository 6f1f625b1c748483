"""One score for each memory, from its words, its meaning and what was said around it."""

import numpy as np
from numpy.typing import NDArray

from memtend.recall.words import Scores
from memtend.schemas.vectors import Vectors

# An answer often lies beside the sentence that names its topic. These are the shares of a good
# score that go to the memories one and two places away in the same sitting.
_NEIGHBOUR_SHARES = (0.25, 0.2)
# The rest of a sitting is likelier to matter if some part of it does.
_SITTING_SHARE = 0.25
# Pseudo-relevance feedback: the best few matches say in other words what is being asked for.
_FEEDBACK_MATCHES = 3
_FEEDBACK_SHARE = 0.5
# Of two lines that fit alike, the one with more particulars for its length is the better buy.
_PARTICULARS_SHARE = 0.4


def relevance(by_words: Scores, by_meaning: Scores, follows: NDArray[np.bool_]) -> Scores:
    """`follows` marks each memory that was said in one sitting with the memory before it."""
    scores = _standardised(by_words)
    scores += _standardised(by_meaning)
    good = np.maximum(scores, 0)
    linked = follows[1:]
    for distance, share in enumerate(_NEIGHBOUR_SHARES, 1):
        shares = linked * np.float32(share)
        scores[distance:] += good[:-distance] * shares
        scores[:-distance] += good[distance:] * shares
        linked = linked[:-1] & follows[distance + 1 :]
    return scores


def reconsidered(
    scores: Scores, vectors: Vectors, sittings: NDArray[np.int32], particulars: Scores
) -> NDArray[np.intp]:
    """A better order for a shortlist that is given best first."""
    if len(scores) <= _FEEDBACK_MATCHES:
        return np.arange(len(scores))
    _, best, sitting = np.unique(sittings, return_index=True, return_inverse=True)
    sought = vectors[:_FEEDBACK_MATCHES].mean(axis=0) - vectors.mean(axis=0)
    boost = _SITTING_SHARE * scores[best][sitting]
    boost += _FEEDBACK_SHARE * _standardised(vectors @ sought)
    boost += _PARTICULARS_SHARE * _standardised(particulars).clip(-2, 2)
    return np.argsort(-(scores + boost), kind="stable")


def best_first(scores: Scores, count: int) -> NDArray[np.intp]:
    """The places of the highest scores. Of two that tie, the later comes first."""
    if count < len(scores):
        places = np.sort(np.argpartition(scores, -count)[-count:])
    else:
        places = np.arange(len(scores))
    return places[np.argsort(scores[places], kind="stable")[::-1]]


def _standardised(scores: Scores) -> Scores:
    centred: Scores = scores - scores.mean()
    centred /= max(float(np.sqrt(np.square(centred).mean())), 1e-6)
    return centred
