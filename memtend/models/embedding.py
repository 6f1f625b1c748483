"""Sentence embeddings from a mean-pooled transformer."""

from collections.abc import Sequence

import numpy as np

from memtend.models.transformer import transformer
from memtend.schemas.vectors import Vectors


def embed(texts: Sequence[str], model: str) -> Vectors:
    """One row of unit length for each text. `model` is a Hugging Face name or a folder."""
    encoder = transformer(model)
    return encoder.rows(texts, encoder.outputs[:1], mean_of_unit_length)


def mean_of_unit_length(states: Vectors) -> Vectors:
    pooled: Vectors = states.mean(axis=1) if states.ndim == 3 else states
    pooled /= np.linalg.norm(pooled, axis=1, keepdims=True).clip(1e-12)
    return pooled
