"""The embeddings of active memories."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from memtend.rules.judging.neighbours import MemoryVectors
from memtend.schemas.vectors import Vectors
from memtend.store.connection import AMONG_IDS, looked_up
from memtend.store.database import Transaction
from memtend.store.tables import memories

# Half precision moves a cosine by less than quantising the model does, and halves the file.
STORED_AS = np.dtype("<f2")

_THEIRS = f"FROM {looked_up('vectors', 'memory_id')} WHERE model = $model"


def packed(vector: Vectors) -> bytes:
    return vector.astype(STORED_AS).tobytes()


def unpacked(blob: bytes) -> Vectors:
    return np.frombuffer(blob, STORED_AS).astype(np.float32)


def of(tx: Transaction, ids: Collection[str], model: str) -> dict[str, bytes]:
    query = f"SELECT memory_id, vector {_THEIRS}"
    return dict(tx.rows(query, ids=ids, model=model)) if ids else {}


def texts_to_embed(tx: Transaction, ids: Collection[str], model: str) -> dict[str, str]:
    """The text of each of these memories that is active and has no vector of this model."""
    if not ids:
        return {}
    query = f"SELECT memory_id {_THEIRS}"
    lacking = set(ids).difference(tx.column(query, ids=ids, model=model))
    return memories.active_texts(tx, lacking) if lacking else {}


def save(
    tx: Transaction, corpus: str, model: str, ids: Collection[str], by_text: Mapping[str, Vectors]
) -> None:
    """Vectors are matched by text, so a memory that was edited meanwhile cannot get a stale one."""
    texts = texts_to_embed(tx, ids, model) if by_text else {}
    by_id = {memory_id: by_text[text] for memory_id, text in texts.items() if text in by_text}
    if by_id:
        tx.execute(f"DELETE FROM store.vectors WHERE memory_id {AMONG_IDS}", ids=list(by_id))
        add(tx, corpus, model, by_id)


def add(tx: Transaction, corpus: str, model: str, by_id: Mapping[str, Vectors]) -> None:
    """For memories that have no vector."""
    if blobs := {memory_id: packed(vector) for memory_id, vector in by_id.items()}:
        tx.written.blobs.update(blobs)
        tx.execute(
            "INSERT INTO store.vectors SELECT unnest($ids), $corpus, $model, unnest($vectors)",
            corpus=corpus,
            model=model,
            ids=list(by_id),
            vectors=list(blobs.values()),
        )


def matrix(blobs: Sequence[bytes]) -> Vectors:
    return unpacked(b"".join(blobs)).reshape(len(blobs), -1 if blobs else 0)


def load(
    tx: Transaction,
    corpus: str,
    model: str,
    subjects: Collection[str | None],
    *,
    ended_too: bool = True,
) -> MemoryVectors:
    """These subjects' embedded active memories."""
    active = memories.active_of(tx, corpus, subjects, ended_too=ended_too)
    blobs = of(tx, [memory_id for memory_id, *_ in active], model)
    rows = [row for row in active if row[0] in blobs]
    ids, owners, projects = zip(*rows, strict=True) if rows else ((), (), ())
    return MemoryVectors(ids, owners, projects, matrix([blobs[memory_id] for memory_id in ids]))
