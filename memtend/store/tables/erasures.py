"""Erasure requests, and following a person's trace through every table."""

from collections.abc import Collection, Iterator

from memtend.errors import NotFoundError
from memtend.schemas.erasure import Erasure, ErasureStatus
from memtend.schemas.memory import Memory
from memtend.store.database import Transaction
from memtend.store.tables import audit, batches, plans, tokens

# The chain needs its headers, the next two keep erased things out, and the last names files that
# are still to be deleted at a provider.
_OUTLIVE_A_CORPUS = ("audit", "erasures", "tombstones", "provider_batches")


def save(tx: Transaction, erasure: Erasure) -> None:
    tx.execute("DELETE FROM store.erasures WHERE id = $id", id=erasure.id)
    tx.insert("erasures", [erasure])


def get(tx: Transaction, erasure_id: str) -> Erasure:
    if found := tx.models(Erasure, "FROM store.erasures WHERE id = $id", id=erasure_id):
        return found[0]
    raise NotFoundError(f"There is no erasure request {erasure_id!r}.")


def is_recorded(tx: Transaction, erasure_id: str) -> bool:
    return bool(tx.value("SELECT count(*) FROM store.erasures WHERE id = $id", id=erasure_id))


def unfinished(tx: Transaction) -> list[Erasure]:
    query = "FROM store.erasures WHERE status <> $done ORDER BY requested_at"
    return tx.models(Erasure, query, done=ErasureStatus.DONE)


def memories_citing(tx: Transaction, corpus: str, trace: str) -> list[Memory]:
    query = "FROM store.memories WHERE corpus = $corpus AND contains(citations::VARCHAR, $trace)"
    return tx.models(Memory, query, corpus=corpus, trace=trace)


def former_memories_citing(tx: Transaction, corpus: str, trace: str) -> list[str]:
    return tx.column(
        """SELECT DISTINCT memory_id FROM store.audit
           WHERE corpus = $corpus AND contains(concat(before, after), $trace)
             AND memory_id NOT IN (SELECT id FROM store.memories)""",
        corpus=corpus,
        trace=trace,
    )


def purge(
    tx: Transaction, corpus: str, trace: str, memory_ids: Collection[str], reworded: Collection[str]
) -> dict[str, int]:
    """Remove all that carries the trace or derives from the erased texts, and count it.

    The `reworded` memories have gone back to an earlier text, and keep the history of that one.
    """
    quoted = [*memory_ids, *reworded]
    values = {"corpus": corpus, "trace": trace, "ids": list(memory_ids), "quoted": quoted}

    def run(statement: str) -> list[str]:
        used = {name: value for name, value in values.items() if f"${name}" in statement}
        return tx.column(statement, **used)

    def count(statement: str) -> int:
        return int(run(statement)[0])

    erased = "IN (SELECT unnest($ids::VARCHAR[]))"
    is_quoted = "IN (SELECT unnest($quoted::VARCHAR[]))"
    theirs = "corpus = $corpus AND (contains(key, $trace) OR subject_hash = $trace)"
    their_keys = f"key IN (SELECT key FROM store.conversations WHERE {theirs})"
    # A reason may quote anything that the model saw when it gave it.
    values["bases"] = bases = run(
        """DELETE FROM store.replies WHERE corpus = $corpus
           AND (contains(lineage::VARCHAR, $trace) OR list_has_any(lineage, $quoted::VARCHAR[]))
           RETURNING request"""
    )
    exposed = "basis IN (SELECT unnest($bases::VARCHAR[]))"
    removed = {
        "cached replies": len(bases),
        "transcripts": count(f"DELETE FROM store.transcripts WHERE {their_keys}"),
        "kept transcripts": count(f"DELETE FROM store.kept_transcripts WHERE {their_keys}"),
        "summaries": count(f"DELETE FROM store.summaries WHERE {their_keys}"),
        "sightings": count(
            """DELETE FROM store.sightings
               WHERE corpus = $corpus AND contains(citation::VARCHAR, $trace)"""
        ),
        "tokens": tokens.erase(tx, corpus, trace),
        "plans": _discard_plans(tx, corpus, [trace, *quoted, *bases]),
        "verdict reasons": count(
            f"""UPDATE store.verdicts SET reason = NULL, basis = NULL
                WHERE reason IS NOT NULL AND (memory_id {is_quoted} OR {exposed})"""
        ),
        "audit payloads": count(
            f"""UPDATE store.audit SET {audit.DROP_PAYLOAD}
                WHERE corpus = $corpus AND coalesce(before, after) IS NOT NULL
                  AND (memory_id {erased} OR contains(concat(before, after), $trace))"""
        ),
        "reviews": count(
            f"""DELETE FROM store.reviews WHERE list_has_any(memory_ids, $ids::VARCHAR[])
                OR proposal IS NOT NULL
                   AND ({exposed} OR list_has_any(memory_ids, $quoted::VARCHAR[]))"""
        ),
        # A snapshot can outlive the audit trail of a memory in it, so any that is gone counts.
        "prompt snapshots": count(
            """DELETE FROM store.snapshots WHERE corpus = $corpus AND (
                   subject_hash = $trace OR list_has_any(memory_ids, $quoted::VARCHAR[])
                   OR chat_hash IN (
                       SELECT chat_hash
                       FROM (SELECT chat_hash, unnest(memory_ids) AS id FROM store.snapshots)
                       ANTI JOIN store.memories USING (id)))"""
        ),
    }
    run(f"UPDATE store.audit SET {audit.DROP_REASON} WHERE {exposed}")
    run(f"UPDATE store.reviews SET reason = NULL, basis = NULL WHERE {exposed}")
    run("DELETE FROM store.losses WHERE corpus = $corpus AND subject_hash = $trace")
    run(f"DELETE FROM store.former_uses WHERE memory_id {erased}")
    run(f"DELETE FROM store.claims WHERE {their_keys}")
    run(f"DELETE FROM store.drafts WHERE {their_keys}")
    run(f"DELETE FROM store.provider_requests WHERE {their_keys}")
    batches.erase(tx, corpus)
    removed["conversations"] = count(
        f"""UPDATE store.conversations
            SET key = uuid(), id = NULL, subject_hash = NULL, status = 'erased', reason = NULL,
                subject = NULL, last_message_at = NULL, run_id = NULL,
                due_at = date_trunc('year', due_at)
            WHERE {theirs}"""
    )
    return removed


def _discard_plans(tx: Transaction, corpus: str, signs: Collection[str]) -> int:
    query = "SELECT run_id, body FROM store.plans WHERE corpus = $corpus AND body IS NOT NULL"
    bodies = tx.rows(query, corpus=corpus)
    runs = {run_id for run_id, body in bodies if any(sign in body for sign in signs)}
    return sum(plans.discard(tx, run_id) for run_id in runs)


def purge_corpus(tx: Transaction, corpus: str) -> dict[str, int]:
    revoked = tokens.erase(tx, corpus)
    removed = {
        table.replace("_", " "): tx.execute(
            f"DELETE FROM store.{table} WHERE corpus = $corpus", corpus=corpus
        )
        for table in _tables_of_a_corpus(tx)
        if table not in _OUTLIVE_A_CORPUS
    }
    removed["tokens"] = revoked
    removed["audit payloads"] = tx.execute(
        f"UPDATE store.audit SET {audit.DROP_PAYLOAD} WHERE corpus = $corpus", corpus=corpus
    )
    tx.execute("DELETE FROM store.corpora WHERE name = $corpus", corpus=corpus)
    return removed


def tables_holding(tx: Transaction, corpus: str, trace: str) -> list[str]:
    """Search whole rows of every table, so that one added later cannot be overlooked."""
    return [
        table
        for table in _tables_with_traces(tx)
        if tx.value(
            f"""SELECT count(*) FROM store.{table} AS whole
                WHERE corpus = $corpus AND contains(whole::VARCHAR, $trace)""",
            corpus=corpus,
            trace=trace,
        )
    ]


def every_hash(tx: Transaction) -> Iterator[str]:
    """Whatever has the shape of a trace, wherever `tables_holding` would look for one."""
    for table in _tables_with_traces(tx):
        yield from tx.column(
            rf"""SELECT DISTINCT unnest(regexp_extract_all(whole::VARCHAR, '\b[0-9a-f]{{24}}\b'))
                 FROM store.{table} AS whole"""
        )


def _tables_with_traces(tx: Transaction) -> list[str]:
    """The request itself holds the trace until it is done, and a vector is only numbers."""
    return [table for table in _tables_of_a_corpus(tx) if table not in ("erasures", "vectors")]


def _tables_of_a_corpus(tx: Transaction) -> list[str]:
    return tx.column(
        """SELECT table_name FROM duckdb_columns()
           WHERE database_name = current_database() AND schema_name = 'store'
             AND column_name = 'corpus' ORDER BY ALL"""
    )
