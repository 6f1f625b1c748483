"""Which of a subject's memories are standing facts about them: home, work, health and the like."""

from collections.abc import Collection, Mapping

from memtend.schemas.memory import Memory, Priority
from memtend.store.connection import AMONG_IDS
from memtend.store.database import Transaction

LEAST_SCORE = 0.5
# A journal entry and a memory with a date of expiry are passing, whatever they say.
MAY_BE_A_FACT = "(valid_to IS NULL AND priority <> 'info' AND expires_at IS NULL)"


def may_be_a_fact(memory: Memory) -> bool:
    return not (memory.valid_to or memory.priority is Priority.INFO or memory.expires_at)


def scores(tx: Transaction, ids: Collection[str]) -> dict[str, float]:
    query = f"SELECT memory_id, score FROM store.profile_scores WHERE memory_id {AMONG_IDS}"
    return dict(tx.rows(query, ids=ids)) if ids else {}


def add(tx: Transaction, corpus: str, by_id: Mapping[str, float]) -> None:
    rows = ({"memory_id": memory_id, "score": score} for memory_id, score in by_id.items())
    tx.insert("profile_scores", rows, corpus=corpus)
    tx.written.scores.update(by_id)
