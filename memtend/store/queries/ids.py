"""The ids that start in a given way."""

from enum import StrEnum

from memtend.store.database import Transaction


class IdsOf(StrEnum):
    MEMORIES = "SELECT id FROM store.memories"
    MEMORIES_EVER = "SELECT memory_id AS id FROM store.audit"
    RUNS = "SELECT id FROM store.runs"
    REVIEWS = "SELECT id FROM store.reviews"


def starting_with(tx: Transaction, ids: IdsOf, prefix: str, limit: int) -> list[str]:
    """In order, so an id that is the prefix itself comes first."""
    return tx.column(
        f"SELECT DISTINCT id FROM ({ids}) WHERE starts_with(id, $prefix) ORDER BY id LIMIT $limit",
        prefix=prefix,
        limit=limit,
    )
