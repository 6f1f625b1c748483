"""What agents have suggested."""

from datetime import datetime

from memtend.store.database import Transaction

FLOW = "suggest"


def made_since(
    tx: Transaction, corpus: str, actor: str, subject_hash: str | None, moment: datetime
) -> int:
    """For this subject. Counted in the store, so that a limit holds across processes."""
    query = """SELECT count(*) FROM store.audit
               WHERE recorded_at > $moment AND corpus = $corpus AND actor = $actor
                 AND (after ->> '$.citations[0].subject_hash') IS NOT DISTINCT FROM $whose
                 AND run_id IN (
                     SELECT id FROM store.runs WHERE started_at > $moment AND flow = $flow)"""
    given = {"corpus": corpus, "actor": actor, "whose": subject_hash, "moment": moment}
    return int(tx.value(query, flow=FLOW, **given))
