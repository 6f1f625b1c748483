"""Keeping a vector for every active memory."""

import math
from collections.abc import Sequence
from functools import partial

from memtend.models.embedding import embed
from memtend.pipeline.runs.workers import ThisProcess, Workers
from memtend.schemas.vectors import Vectors
from memtend.store.database import Store
from memtend.store.tables import vectors

# So that a crash while a large store is embedded anew does not lose it all.
_TEXTS_A_COMMIT = 20_000
_HERE = ThisProcess()


def vectors_of(texts: Sequence[str], model: str, workers: Workers = _HERE) -> dict[str, Vectors]:
    distinct = list(dict.fromkeys(texts))
    size = max(1, math.ceil(len(distinct) / workers.count))
    parts = [distinct[start : start + size] for start in range(0, len(distinct), size)]
    matrices = workers.map(partial(embed, model=model), parts)
    return dict(zip(distinct, (row for matrix in matrices for row in matrix), strict=True))


def catch_up(store: Store, corpus: str, model: str, workers: Workers = _HERE) -> None:
    """Embed what was imported, reworded, or embedded with another model."""
    with store.read() as tx:
        texts = vectors.texts_to_embed(tx, corpus, model)
    for start in range(0, len(texts), _TEXTS_A_COMMIT):
        by_text = vectors_of(texts[start : start + _TEXTS_A_COMMIT], model, workers)
        with store.write(published=False) as tx:
            vectors.save(tx, corpus, model, by_text)
