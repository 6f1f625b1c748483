"""The batches of the run that holds a corpus, each with its plan once it has one."""

from collections.abc import Collection, Mapping
from typing import Any

from memtend.errors import OvertakenError
from memtend.schemas.batch import Batch, BatchId
from memtend.schemas.plan import Plan
from memtend.schemas.vectors import Vectors
from memtend.store.database import Transaction
from memtend.store.tables import tombstones, vectors

_ONE = "run_id = $run AND number = $number"
_WITHOUT_TEXT = "body = NULL, plan = NULL, embedded_texts = NULL, vectors = NULL"


def begin(tx: Transaction, run_id: str, corpus: str, **contents: Any) -> Batch:
    """Store the run's next batch, with these fields."""
    last = tx.value("SELECT count(*) FROM store.batches WHERE run_id = $run", run=run_id)
    batch = Batch(
        id=BatchId(run=run_id, number=last + 1), epoch=tombstones.epoch(tx, corpus), **contents
    )
    tx.execute(
        """INSERT INTO store.batches
               (run_id, corpus, number, conversations, memory_ids, applied, body)
           VALUES ($run, $corpus, $number, $conversations, $memory_ids, false, $body)""",
        **dict(batch.id),
        corpus=corpus,
        conversations=len(batch.conversations),
        memory_ids=batch.memory_ids,
        body=batch.model_dump_json(exclude_defaults=True),
    )
    return batch


def get(tx: Transaction, batch: BatchId) -> Batch:
    return Batch.model_validate_json(_column(tx, batch, "body"))


def leave_out(tx: Transaction, batch_id: BatchId, keys: Collection[str]) -> None:
    batch = get(tx, batch_id)
    rest = batch.but(
        conversations=tuple(said for said in batch.conversations if said.key not in keys),
        transcripts={key: said for key, said in batch.transcripts.items() if key not in keys},
    )
    tx.execute(
        f"UPDATE store.batches SET body = $body WHERE {_ONE}",
        **dict(batch.id),
        body=rest.model_dump_json(exclude_defaults=True),
    )


def under_way(tx: Transaction, corpus: str) -> list[int]:
    """The numbers of those that are neither applied nor overtaken by an erasure."""
    query = "SELECT number FROM store.batches WHERE corpus = $corpus AND body IS NOT NULL"
    return tx.column(query, corpus=corpus)


def claimed_so_far(tx: Transaction, run_id: str) -> tuple[int, int]:
    """The number of the run's batches, and of the conversations in them."""
    [(count, conversations)] = tx.rows(
        "SELECT count(*), coalesce(sum(conversations), 0) FROM store.batches WHERE run_id = $run",
        run=run_id,
    )
    return count, conversations


def memories_judged(tx: Transaction, run_id: str) -> set[str]:
    query = "SELECT unnest(memory_ids) FROM store.batches WHERE run_id = $run AND applied"
    return set(tx.column(query, run=run_id))


def save_plan(tx: Transaction, batch: BatchId, plan: Plan, by_text: Mapping[str, Vectors]) -> None:
    """With the vectors that were computed on the way to it."""
    saved = tx.execute(
        f"""UPDATE store.batches SET plan = $plan, embedded_texts = $texts, vectors = $vectors
            WHERE {_ONE} AND body IS NOT NULL""",
        run=batch.run,
        number=batch.number,
        plan=plan.model_dump_json(exclude_defaults=True),
        texts=list(by_text),
        vectors=[vectors.packed(vector) for vector in by_text.values()],
    )
    if not saved:
        raise OvertakenError


def plan_of(tx: Transaction, batch: BatchId) -> Plan:
    return Plan.model_validate_json(_column(tx, batch, "plan"))


def vectors_of(tx: Transaction, batch: BatchId) -> dict[str, Vectors]:
    query = f"SELECT unnest(embedded_texts), unnest(vectors) FROM store.batches WHERE {_ONE}"
    rows = tx.rows(query, run=batch.run, number=batch.number)
    return {text: vectors.unpacked(blob) for text, blob in rows}


def mark_applied(tx: Transaction, batch: BatchId) -> None:
    statement = f"UPDATE store.batches SET applied = true, {_WITHOUT_TEXT} WHERE {_ONE}"
    tx.execute(statement, run=batch.run, number=batch.number)


def erase(tx: Transaction, corpus: str) -> None:
    """Any batch under way may hold the erased person's words, so all of them are given up."""
    tx.execute(f"UPDATE store.batches SET {_WITHOUT_TEXT} WHERE corpus = $corpus", corpus=corpus)


def clear(tx: Transaction, corpus: str) -> None:
    """Call it only while holding the corpus's lock."""
    tx.execute("DELETE FROM store.batches WHERE corpus = $corpus", corpus=corpus)


def _column(tx: Transaction, batch: BatchId, name: str) -> str:
    query = f"SELECT {name} FROM store.batches WHERE {_ONE}"
    if (found := tx.value(query, run=batch.run, number=batch.number)) is None:
        raise OvertakenError
    return str(found)
