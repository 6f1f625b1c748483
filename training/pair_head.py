"""Fitting the pair heads: logistic regressions on the encoder and on the inference model."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.pairs import PairScores, inference_features, screening_features
from memtend.models.heads.sentences import LASTING
from memtend.models.heads.values import ONE_FOR_EACH_PURPOSE
from memtend.schemas.policy import Consolidation
from memtend.schemas.vectors import Vectors
from training.made_up import with_another_value
from training.reading import ExampleChat, ExamplePair, ExampleValues, Life
from training.scaling import unscaled

_LABELS = PairScores._fields
_COMPATIBLE = _LABELS.index("compatible")
_STRENGTH = 0.01
# The share of repeats, changes and contradictions that the screen must let through.
_SCREEN_RECALL = 0.96
_NEAR_IN_A_LIFE = 0.2
_MOST_NEIGHBOURS = _MOST_SWAPPED = 700


def fit(
    pairs: Sequence[ExamplePair],
    lives: Sequence[Life],
    values: Sequence[ExampleValues],
    chats: Sequence[ExampleChat],
    seed: int,
) -> dict[str, Vectors]:
    neighbours = list(_neighbours(chats))
    swapped = [
        ExamplePair(each.language, "contradictory", each.text, other)
        for each, attribute, other in with_another_value(values, Random(seed))
        if attribute not in ONE_FOR_EACH_PURPOSE
    ]
    pairs = [*pairs, *sorted(swapped, key=lambda pair: len(pair.earlier))[:_MOST_SWAPPED]]
    look_alikes = len(pairs)
    pairs = [
        *pairs,
        *Random(seed).sample(neighbours, min(len(neighbours), _MOST_NEIGHBOURS)),
        *(pair for life in lives for pair in _pairs_in(life)),
    ]
    texts = [(pair.earlier, pair.later) for pair in pairs]
    labels = np.array([_LABELS.index(pair.label) for pair in pairs])
    forward = inference_features(texts)
    backward = inference_features([(later, earlier) for earlier, later in texts])

    # Only a change reads differently from the other side.
    turned = labels != _LABELS.index("changed")
    both_ways = np.vstack([np.hstack([forward, backward]), np.hstack([backward, forward])[turned]])
    return {
        **_screen(screening_features(texts), labels, np.arange(len(pairs)) >= look_alikes),
        **_linear("one_way", np.vstack([forward, backward]), np.tile(labels, 2)),
        **_linear("both_ways", both_ways, np.hstack([labels, labels[turned]])),
    }


def _neighbours(chats: Sequence[ExampleChat]) -> Iterator[ExamplePair]:
    """Most real neighbours only share a topic, as two things that were said in one chat do."""
    said = [[each.text for each in chat.examples if each.label in LASTING] for chat in chats]
    texts = [text for each in said for text in each]
    vectors = dict(zip(texts, embed(texts, ENCODER), strict=True))
    for chat, each in zip(chats, said, strict=True):
        for earlier, later in combinations(each, 2):
            if vectors[earlier] @ vectors[later] >= Consolidation().min_similarity:
                yield ExamplePair(chat.language, "compatible", earlier, later)


def _pairs_in(life: Life) -> Iterator[ExamplePair]:
    """Each statement with those that it ends, and with its nearest on other matters.

    A life's repeats are left out, as they are too loose to be merged.
    """
    rule, told = Consolidation(), life.told
    vectors = embed([life.as_stored(each) for each in told], ENCODER)
    matters = list(range(len(told)))
    for at, each in enumerate(told):
        joined = {matters[earlier] for earlier in (*each.ends, *each.repeats)}
        matters = [at if matter in joined else matter for matter in matters]
    for at, later in enumerate(told):
        similarity = vectors[:at] @ vectors[at]
        nearest = np.argsort(-similarity)[: rule.neighbours]
        labels = {
            earlier: "compatible"
            for earlier in nearest.tolist()
            if similarity[earlier] >= _NEAR_IN_A_LIFE and matters[earlier] != matters[at]
        }
        labels |= dict.fromkeys(later.ends, "changed")
        for earlier, label in labels.items():
            yield ExamplePair(life.language, label, told[earlier].text, later.text)


def _screen(features: Vectors, labels: Vectors, is_loose: Vectors) -> dict[str, Vectors]:
    """Look-alikes are left out: telling those apart is the inference model's work."""
    used = is_loose | (labels != _COMPATIBLE)
    features, is_close = features[used], labels[used] != _COMPATIBLE
    unseen = cross_val_predict(_regression(), features, is_close, method="predict_proba")[:, 1]
    floor = np.quantile(unseen[is_close], 1 - _SCREEN_RECALL)
    head = {name: each.squeeze() for name, each in _linear("screen", features, is_close).items()}
    return head | {"screen_from": np.array(floor, np.float32)}


def _regression() -> Pipeline:
    return make_pipeline(StandardScaler(), LogisticRegression(C=_STRENGTH, max_iter=300))


def _linear(name: str, features: Vectors, labels: Vectors) -> dict[str, Vectors]:
    """With the scaling folded into the weights."""
    scaler, regression = _regression().fit(features, labels)
    return unscaled(name, regression.coef_.T, regression.intercept_, scaler)
