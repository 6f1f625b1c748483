"""Memories as they were at an earlier point of the audit log."""

from memtend.schemas.memory import Memory
from memtend.store.database import Transaction


def changed_since(tx: Transaction, corpus: str, seq: int) -> dict[str, Memory | None]:
    """What each was then: None if it was not there, or if its image has been removed."""
    rows = tx.rows(
        """SELECT memory_id, arg_min_null(before, seq) FROM store.audit
           WHERE corpus = $corpus AND seq > $seq GROUP BY memory_id""",
        corpus=corpus,
        seq=seq,
    )
    return {key: Memory.model_validate_json(image) if image else None for key, image in rows}


def images_behind(tx: Transaction, memory_id: str) -> list[Memory]:
    """What the log still has of a memory and of those merged into it, newest first."""
    rows = tx.rows(
        """SELECT after, before FROM store.audit
           WHERE memory_id = $id OR operation = 'merge' AND step IN (
               SELECT step FROM store.audit WHERE memory_id = $id AND operation = 'merge')
           ORDER BY seq DESC""",
        id=memory_id,
    )
    return [Memory.model_validate_json(image) for row in rows for image in row if image]


def ever_held(tx: Transaction, corpus: str) -> set[str]:
    """Ids outlive erasure and retention."""
    query = "SELECT DISTINCT memory_id FROM store.audit WHERE corpus = $corpus"
    return set(tx.column(query, corpus=corpus))
