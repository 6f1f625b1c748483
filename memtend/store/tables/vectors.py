"""The embeddings of active memories."""

from collections.abc import Collection, Mapping

import numpy as np

from memtend.rules.judging.neighbours import MemoryVectors
from memtend.schemas.vectors import Vectors
from memtend.store.database import Transaction

# Half precision moves a cosine by less than quantising the model does, and halves the file.
STORED_AS = np.dtype("<f2")

_UNEMBEDDED = """
    SELECT id, text FROM store.memories
    WHERE corpus = $corpus AND status = 'active'
      AND id NOT IN (SELECT memory_id FROM store.vectors WHERE model = $model)"""


def packed(vector: Vectors) -> bytes:
    return vector.astype(STORED_AS).tobytes()


def unpacked(blob: bytes) -> Vectors:
    return np.frombuffer(blob, STORED_AS).astype(np.float32)


def texts_to_embed(tx: Transaction, corpus: str, model: str) -> list[str]:
    return tx.column(f"SELECT DISTINCT text FROM ({_UNEMBEDDED})", corpus=corpus, model=model)


def save(tx: Transaction, corpus: str, model: str, by_text: Mapping[str, Vectors]) -> None:
    """Vectors are matched by text, so a memory that was edited meanwhile cannot get a stale one."""
    if not by_text:
        return
    tx.execute(
        "DELETE FROM store.vectors WHERE corpus = $corpus AND model <> $model",
        corpus=corpus,
        model=model,
    )
    tx.execute(
        f"""INSERT INTO store.vectors SELECT id, $corpus, $model, vector
            FROM ({_UNEMBEDDED})
            JOIN (SELECT unnest($texts) AS text, unnest($vectors) AS vector) USING (text)""",
        corpus=corpus,
        model=model,
        texts=list(by_text),
        vectors=[packed(vector) for vector in by_text.values()],
    )


def load(
    tx: Transaction,
    corpus: str,
    model: str,
    subjects: Collection[str | None] | None = None,
    *,
    ended_too: bool = True,
) -> MemoryVectors:
    """The embedded active memories, of the given subjects or of all."""
    rows = tx.rows(
        """SELECT id, subject, project, vector
           FROM store.memories m JOIN store.vectors v ON v.memory_id = m.id
           WHERE m.corpus = $corpus AND model = $model AND status = 'active'
             AND ($ended_too OR valid_to IS NULL)
             AND ($everyone OR coalesce(subject, '') IN (SELECT unnest($subjects::VARCHAR[])))
           ORDER BY created_at, arrival""",
        corpus=corpus,
        model=model,
        ended_too=ended_too,
        everyone=subjects is None,
        subjects=[subject or "" for subject in subjects or ()],
    )
    if not rows:
        return MemoryVectors([], [], [], np.empty((0, 0), np.float32))
    ids, owners, projects, blobs = zip(*rows, strict=True)
    return MemoryVectors(ids, owners, projects, unpacked(b"".join(blobs)).reshape(len(ids), -1))
