"""Memories as they were at an earlier point of the audit log."""

from collections.abc import Collection
from datetime import datetime

from memtend.schemas.history import LastChange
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


def last_changes(tx: Transaction, memory_ids: Collection[str]) -> dict[str, LastChange]:
    """Evidence that was added does not count as one."""
    found = tx.models(
        LastChange,
        """SELECT seq, memory_id, run_id, actor, operation, recorded_at FROM store.audit
           WHERE memory_id IN (SELECT unnest($ids::VARCHAR[])) AND operation <> 'confirm'
           QUALIFY seq = max(seq) OVER (PARTITION BY memory_id)""",
        ids=list(memory_ids),
    )
    return {change.memory_id: change for change in found}


def is_reworded_since(tx: Transaction, memory: Memory, moment: datetime) -> bool:
    then = tx.value(
        """SELECT arg_min(before, seq) ->> 'text' FROM store.audit
           WHERE memory_id = $id AND recorded_at > $moment""",
        id=memory.id,
        moment=moment,
    )
    return then not in (None, memory.text)


def survivor_of(tx: Transaction, step: int) -> str | None:
    """The memory that took in those which a step merged away."""
    memory_id: str | None = tx.value(
        """SELECT memory_id FROM store.audit
           WHERE step = $step AND memory_delta >= 0 ORDER BY seq LIMIT 1""",
        step=step,
    )
    return memory_id


def expired_removals(tx: Transaction, run_id: str) -> int:
    """How many of the memories that a run removed are still gone, and past their expiry date."""
    count = tx.value(
        """SELECT count(*) FROM store.audit WHERE run_id = $id AND memory_delta < 0
           AND (before ->> 'expires_at')::TIMESTAMP <= $now
           AND memory_id NOT IN (SELECT id FROM store.memories)""",
        id=run_id,
        now=tx.now,
    )
    return int(count)
