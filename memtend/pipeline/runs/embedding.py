"""Keeping what derives from a memory's text: its vector, and its score as a fact of a profile."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np

from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.profile import profile_scores
from memtend.pipeline.runs.workers import ThisProcess, Workers
from memtend.schemas.vectors import Vectors
from memtend.store.database import Store
from memtend.store.tables import memories, profiles, vectors

# So that a crash while a large store is embedded anew does not lose it all.
_TEXTS_A_COMMIT = 20_000
_HERE = ThisProcess()


def vectors_of(texts: Sequence[str], model: str, workers: Workers = _HERE) -> dict[str, Vectors]:
    distinct = list(dict.fromkeys(texts))
    size = max(1, math.ceil(len(distinct) / workers.count))
    parts = [distinct[start : start + size] for start in range(0, len(distinct), size)]
    matrices = workers.map(partial(embed, model=model), parts)
    return dict(zip(distinct, (row for matrix in matrices for row in matrix), strict=True))


def scores_of(texts: Collection[str], known: Mapping[str, Vectors], model: str) -> dict[str, float]:
    """`known` has vectors of `model`. They are used if that is the encoder that the head reads."""
    if not texts:
        return {}
    known = known if model == ENCODER else {}
    by_text = {**vectors_of([text for text in texts if text not in known], ENCODER), **known}
    scores = profile_scores(np.stack([by_text[text] for text in texts]))
    return dict(zip(texts, scores.tolist(), strict=True))


def embed_subjects(
    store: Store, corpus: str, model: str, subjects: Collection[str | None], workers: Workers
) -> None:
    with store.read() as tx:
        ids = [memory_id for memory_id, *_ in memories.active_of(tx, corpus, subjects)]
    embed_memories(store, corpus, model, ids, workers)


def embed_memories(
    store: Store, corpus: str, model: str, ids: Collection[str], workers: Workers = _HERE
) -> None:
    """Embed those that were imported, reworded, or embedded with another model."""
    with store.read() as tx:
        lacking = list(vectors.texts_to_embed(tx, ids, model).items())
    for start in range(0, len(lacking), _TEXTS_A_COMMIT):
        texts = dict(lacking[start : start + _TEXTS_A_COMMIT])
        by_text = vectors_of(list(texts.values()), model, workers)
        with store.write(published=False) as tx:
            vectors.save(tx, corpus, model, list(texts), by_text)


def score_memories(store: Store, corpus: str, ids: Collection[str]) -> None:
    """Score those that have no score yet. Give only memories that have a subject."""
    with store.read() as tx:
        texts = memories.active_texts(tx, set(ids) - profiles.scores(tx, ids).keys())
        blobs = vectors.of(tx, list(texts), ENCODER)
    if not texts:
        return
    known = {texts[memory_id]: vectors.unpacked(blob) for memory_id, blob in blobs.items()}
    by_text = scores_of(set(texts.values()), known, ENCODER)
    with store.write(published=False) as tx:
        now = memories.active_texts(tx, texts.keys() - profiles.scores(tx, list(texts)).keys())
        profiles.add(tx, corpus, {i: by_text[text] for i, text in now.items() if text in by_text})
