"""Fitting the value head: one hidden layer over each token."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.values import OUTCOMES, features
from memtend.schemas.vectors import Vectors
from memtend.text.sentences import tidy
from training.reading import ExampleValues
from training.scaling import unscaled

_HIDDEN = 128
_EPOCHS = 6
_PENALTY = 0.03


def fit(examples: Sequence[ExampleValues], seed: int) -> dict[str, Vectors]:
    texts = [_as_stored(example.text) for example in examples]
    with ThreadPoolExecutor() as threads:
        encoded = list(threads.map(_encoded, examples, texts, embed(texts, ENCODER)))
    tokens, labels = map(np.concatenate, zip(*encoded, strict=True))
    scaler = StandardScaler(copy=False)
    network = MLPClassifier(_HIDDEN, alpha=_PENALTY, max_iter=_EPOCHS, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(scaler.fit_transform(tokens), labels)
    return {
        **unscaled("hidden", network.coefs_[0], network.intercepts_[0], scaler),
        "value": network.coefs_[1],
        "value_bias": network.intercepts_[1],
    }


def _as_stored(text: str) -> str:
    """A memory is tidied. That is done here too, where it moves no character."""
    tidied = tidy(text)
    return tidied if tidied.lower().startswith(text.lower()) else text


def _encoded(example: ExampleValues, text: str, topic: Vectors) -> tuple[Vectors, list[int]]:
    offsets, tokens = features(text, topic)
    labels = [
        OUTCOMES.index(
            next((a for a, start, end in example.values if start < to and at < end), None)
        )
        for at, to in offsets
    ]
    return tokens, labels
