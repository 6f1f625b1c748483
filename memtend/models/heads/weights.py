"""The heads' weights, which ship with the package."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from memtend.schemas.vectors import Vectors

FOLDER = Path(__file__).parent

Weights = Mapping[str, Vectors]


@cache
def weights_of(head: str) -> Weights:
    with np.load(FOLDER / f"{head}.npz") as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def softmax(logits: Vectors) -> Vectors:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Vectors = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(logits: Vectors) -> Vectors:
    shares: Vectors = (1 + np.tanh(logits / 2)) / 2
    return shares


def pooled(*layers: Vectors) -> Vectors:
    """For each text, the mean and the peak of its tokens' states."""
    states = np.concatenate(layers, axis=2)
    return np.hstack([states.mean(axis=1), states.max(axis=1)])
