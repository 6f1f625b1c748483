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
