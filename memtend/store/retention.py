"""Retention: text that is kept only to explain or undo a change leaves in the end."""

from datetime import datetime, time, timedelta

from memtend.schemas.policy import Forgetting
from memtend.store.database import Transaction
from memtend.store.tables import audit, plans

# Erasing whoever reworded a protected memory brings the earlier wording back from these entries.
_REWORDED_A_PROTECTED_MEMORY = """
    SELECT step FROM store.audit
    WHERE corpus = $corpus AND operation = 'merge' AND recorded_at < $cutoff
      AND (before ->> 'text') <> (after ->> 'text')
      AND memory_id IN (
          SELECT id FROM store.memories WHERE store.is_protected(pinned, source, priority))"""

# What each statement removes, by the name that reports give it.
_EXPIRED = {
    "summaries": "DELETE FROM store.summaries WHERE corpus = $corpus AND stored_at < $cutoff",
    "drafts": "DELETE FROM store.drafts WHERE corpus = $corpus AND stored_at < $cutoff",
    "sightings": "DELETE FROM store.sightings WHERE corpus = $corpus AND stored_at < $cutoff",
    "recall counts": """DELETE FROM store.former_uses
        WHERE corpus = $corpus AND removed_at < $cutoff""",
    "failed transcripts": """DELETE FROM store.transcripts
        WHERE corpus = $corpus AND stored_at < $cutoff
        AND key NOT IN (SELECT key FROM store.conversations WHERE status = 'waiting')""",
    # A reply's lineage stays, as erasure follows it to reasons that are younger than the reply.
    "cached replies": """UPDATE store.replies SET body = NULL
        WHERE corpus = $corpus AND stored_at < $cutoff AND body IS NOT NULL""",
    "verdict reasons": """UPDATE store.verdicts SET reason = NULL
        WHERE corpus = $corpus AND recorded_at < $cutoff AND reason IS NOT NULL""",
    "review reasons": """UPDATE store.reviews SET reason = NULL, proposal = NULL
        WHERE corpus = $corpus AND settled_at < $cutoff
        AND coalesce(reason, proposal) IS NOT NULL""",
    "audit payloads": f"""UPDATE store.audit SET {audit.DROP_PAYLOAD}
        WHERE corpus = $corpus AND step NOT IN ({_REWORDED_A_PROTECTED_MEMORY})
        AND recorded_at < $cutoff AND coalesce(images_salt, reason_salt) IS NOT NULL""",
}


def enforce(tx: Transaction, corpus: str, policy: Forgetting, now: datetime) -> dict[str, int]:
    """Remove what has passed retention, and count it."""
    cutoff = _midnight(now - timedelta(days=policy.retention_days))
    removed = {
        name: tx.execute(statement, corpus=corpus, cutoff=cutoff)
        for name, statement in _EXPIRED.items()
    }
    stale_runs = tx.column(
        """SELECT DISTINCT run_id FROM store.plans
           WHERE corpus = $corpus AND stored_at < $cutoff AND body IS NOT NULL""",
        corpus=corpus,
        cutoff=cutoff,
    )
    removed["plans"] = sum(plans.discard(tx, run_id) for run_id in stale_runs)
    removed["prompt snapshots"] = tx.execute(
        "DELETE FROM store.snapshots WHERE corpus = $corpus AND used_at < $cutoff",
        corpus=corpus,
        cutoff=_midnight(now - timedelta(days=policy.snapshot_days)),
    )
    kept = policy.transcript_days
    removed["kept transcripts"] = tx.execute(
        "DELETE FROM store.kept_transcripts WHERE corpus = $corpus AND stored_at <= $cutoff",
        corpus=corpus,
        cutoff=_midnight(now - timedelta(days=kept)) if kept else now,
    )
    return {name: count for name, count in removed.items() if count}


def _midnight(moment: datetime) -> datetime:
    """Whole days, so that the store is rewritten for retention at most once a day."""
    return datetime.combine(moment.date(), time(), moment.tzinfo)
