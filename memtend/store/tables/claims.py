"""Claiming due conversations in batches, and isolating one that crashes its worker."""

from itertools import takewhile

from memtend.schemas.intake import TrackedConversation
from memtend.store.database import Transaction
from memtend.store.tables import batches, conversations

_DUE = """
    FROM store.conversations c LEFT JOIN store.claims USING (key)
    WHERE c.corpus = $corpus AND status = 'waiting' AND due_at <= $now"""
_OLDEST_FIRST = "coalesce(last_message_at, due_at), arrival"


def count_due(tx: Transaction, corpus: str) -> int:
    return int(tx.value(f"SELECT count(*) {_DUE}", corpus=corpus, now=tx.now))


def due(tx: Transaction, corpus: str) -> list[TrackedConversation]:
    query = f"SELECT c.* {_DUE} ORDER BY {_OLDEST_FIRST}"
    return tx.models(TrackedConversation, query, corpus=corpus, now=tx.now)


def claim(tx: Transaction, corpus: str, size: int) -> list[TrackedConversation]:
    """The next batch. Suspects of a crash go last, in their own ever smaller batches."""
    rows = tx.rows(
        f"""SELECT key, batch_limit, coalesce(crashes, 0) {_DUE}
            ORDER BY batch_limit DESC NULLS FIRST, crashes, {_OLDEST_FIRST} LIMIT $size""",
        corpus=corpus,
        now=tx.now,
        size=size,
    )
    if not rows:
        return []
    limit = rows[0][1]
    batch = list(takewhile(lambda row: row[1] == limit, rows))[:limit]
    keys = [key for key, _, _ in batch]
    tx.execute("DELETE FROM store.claims WHERE key IN (SELECT unnest($keys))", keys=keys)
    tx.insert(
        "claims",
        [{"key": key, "batch_limit": limit, "crashes": crashes} for key, _, crashes in batch],
        corpus=corpus,
        held=True,
    )
    claimed = conversations.by_key(tx, keys)
    return [claimed[key] for key in keys]


def release(tx: Transaction, corpus: str) -> None:
    """Give the batch back without blame, after a stop that was not its doing."""
    tx.execute("UPDATE store.claims SET held = false WHERE corpus = $corpus", corpus=corpus)


def recover(tx: Transaction, corpus: str, max_crashes: int) -> None:
    """Free the batch of a run that died. Call it only while holding the corpus's lock."""
    batches.clear(tx, corpus)
    size = tx.value("SELECT count(*) FROM store.claims WHERE corpus = $c AND held", c=corpus)
    if not size:
        return
    tx.execute(
        """UPDATE store.claims SET held = false, batch_limit = $half, crashes = crashes + $alone
           WHERE corpus = $corpus AND held""",
        corpus=corpus,
        half=(size + 1) // 2,
        alone=int(size == 1),
    )
    hopeless = tx.column(
        "DELETE FROM store.claims WHERE corpus = $corpus AND crashes >= $most RETURNING key",
        corpus=corpus,
        most=max_crashes,
    )
    tx.execute(
        """UPDATE store.conversations SET status = 'failed', reason = $reason
           WHERE key IN (SELECT unnest($keys::VARCHAR[]))""",
        keys=hopeless,
        reason=f"it stopped the run {max_crashes} times, alone in its batch",
    )
    # A draft may be what stopped the run, so another try starts afresh.
    tx.execute(
        "DELETE FROM store.drafts WHERE key IN (SELECT unnest($keys::VARCHAR[]))", keys=hopeless
    )
