"""How two statements relate: the same, changed, contradictory or compatible."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memtend.models.embedding import mean_of_unit_length
from memtend.models.files import ENCODER, INFERENCE
from memtend.models.heads.weights import Weights, sigmoid, softmax, weights_of
from memtend.models.transformer import transformer
from memtend.schemas.vectors import Vectors

TextPair = tuple[str, str]

# A pair that the first direction finds this surely compatible is spared the second.
_SURELY_COMPATIBLE = 0.95


class PairScores(NamedTuple):
    same: float
    changed: float
    contradictory: float
    compatible: float


_UNRELATED = PairScores(0, 0, 0, 1)


def score_pairs(pairs: Sequence[TextPair], weights: Weights | None = None) -> list[PairScores]:
    """Each pair is an earlier and a later statement.

    The inference model costs a dozen times what the encoder does, so a head on the encoder
    first sets aside the pairs that only share a topic.
    """
    if not pairs:
        return []
    head = weights or weights_of("pairs")
    closeness = sigmoid(screening_features(pairs) @ head["screen"] + head["screen_bias"])
    close = [
        pair for pair, each in zip(pairs, closeness, strict=True) if each >= head["screen_from"]
    ]
    forward = dict(zip(close, inference_features(close), strict=True))
    undecided = [
        pair
        for pair, features in forward.items()
        if softmax(features @ head["one_way"] + head["one_way_bias"])[-1] < _SURELY_COMPATIBLE
    ]
    backward = inference_features([(later, earlier) for earlier, later in undecided])
    found = {
        pair: _scores(head, forward[pair], features)
        for pair, features in zip(undecided, backward, strict=True)
    }
    return [found.get(pair, _UNRELATED) for pair in pairs]


def _scores(head: Weights, forward: Vectors, backward: Vectors) -> PairScores:
    logits = np.hstack([forward, backward]) @ head["both_ways"] + head["both_ways_bias"]
    return PairScores(*softmax(logits).tolist())


def screening_features(pairs: Sequence[TextPair]) -> Vectors:
    """Where the two texts' embeddings agree and differ, in a middle layer and in the last."""
    rows = {text: row for row, text in enumerate({text: 0 for pair in pairs for text in pair})}
    encoded = transformer(ENCODER).rows(
        list(rows),
        ("layer_6", "layer_12"),
        lambda *layers: np.stack([mean_of_unit_length(each) for each in layers], axis=1),
    )
    a, b = (encoded[[rows[pair[side]] for pair in pairs]] for side in (0, 1))
    return np.hstack([(a * b).sum(axis=2), np.abs(a - b).reshape(len(pairs), -1)])


def inference_features(pairs: Sequence[TextPair]) -> Vectors:
    """The model's own verdict calls any two look-alikes a contradiction. Its inner states know."""
    if not pairs:
        return np.empty((0, 0), np.float32)
    return transformer(INFERENCE).rows(
        pairs,
        ("layer_10", "pooled", "logits"),
        lambda inner, pooled, logits: np.hstack([inner.mean(axis=1), pooled, softmax(logits)]),
    )
