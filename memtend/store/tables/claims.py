"""Claiming due conversations in batches, and isolating one that crashes its worker."""

from collections.abc import Collection, Sequence
from itertools import takewhile

from memtend.schemas.intake import TrackedConversation
from memtend.store.database import Transaction
from memtend.store.tables import batches, conversations

_AT_PROVIDER = "key IN (SELECT key FROM store.provider_requests)"
_DUE = f"""
    FROM store.conversations c LEFT JOIN store.claims USING (key)
    WHERE c.corpus = $corpus AND status = 'waiting' AND due_at <= $now AND NOT {_AT_PROVIDER}"""
_FREE = f"{_DUE} AND held IS NOT true"
_OLDEST_FIRST = "coalesce(last_message_at, due_at), arrival"


def count_due(tx: Transaction, corpus: str) -> int:
    return int(tx.value(f"SELECT count(*) {_DUE}", corpus=corpus, now=tx.now))


def count_free(tx: Transaction, corpus: str) -> int:
    """What is due, and not claimed by the run that holds the corpus."""
    return int(tx.value(f"SELECT count(*) {_FREE}", corpus=corpus, now=tx.now))


def due(tx: Transaction, corpus: str) -> list[TrackedConversation]:
    query = f"SELECT c.* {_DUE} ORDER BY {_OLDEST_FIRST}"
    return tx.models(TrackedConversation, query, corpus=corpus, now=tx.now)


def claim(tx: Transaction, corpus: str, size: int, number: int) -> list[TrackedConversation]:
    """The next batch. Suspects of a crash go last and alone, in ever smaller batches."""
    rows = tx.rows(
        f"""SELECT key, batch_limit, coalesce(crashes, 0), submitted_messages {_FREE}
            ORDER BY batch_limit DESC NULLS FIRST, crashes, {_OLDEST_FIRST} LIMIT $size""",
        corpus=corpus,
        now=tx.now,
        size=size,
    )
    limit = rows[0][1] if rows else None
    if not rows or (limit and batches.under_way(tx, corpus)):
        return []
    batch = list(takewhile(lambda row: row[1] == limit, rows))[:limit]
    keys = [row[0] for row in batch]
    tx.execute("DELETE FROM store.claims WHERE key IN (SELECT unnest($keys))", keys=keys)
    columns = ("key", "batch_limit", "crashes", "submitted_messages")
    claims = [dict(zip(columns, row, strict=True)) for row in batch]
    tx.insert("claims", claims, corpus=corpus, held=True, batch=number)
    claimed = conversations.by_key(tx, keys)
    return [claimed[key] for key in keys]


def submitted(tx: Transaction, sent: Sequence[TrackedConversation]) -> None:
    """They are the provider's for now, so a crash of this run is not held against them."""
    tx.execute(
        """UPDATE store.claims SET held = false, submitted_messages = sent.messages
           FROM (SELECT unnest($keys) AS key, unnest($lengths) AS messages) AS sent
           WHERE claims.key = sent.key""",
        keys=[said.key for said in sent],
        lengths=[len(said.chain) for said in sent],
    )


def submitted_messages(tx: Transaction, corpus: str) -> dict[str, int]:
    query = """SELECT key, submitted_messages FROM store.claims
               WHERE corpus = $corpus AND submitted_messages IS NOT NULL"""
    return dict(tx.rows(query, corpus=corpus))


def waiting_for_provider(tx: Transaction, corpus: str, keys: Collection[str]) -> set[str]:
    """Those that are there, and those said later by the same person, which may take them back."""
    query = f"""
        WITH said AS (
            SELECT key, subject_hash, {_AT_PROVIDER} AS is_there,
                   row_number() OVER (ORDER BY {_OLDEST_FIRST}) AS place
            FROM store.conversations WHERE corpus = $corpus AND status = 'waiting')
        SELECT key FROM said WHERE key IN (SELECT unnest($keys::VARCHAR[])) AND (
            is_there OR EXISTS (
                FROM said AS earlier WHERE earlier.is_there AND earlier.place < said.place
                AND earlier.subject_hash = said.subject_hash))"""
    return set(tx.column(query, corpus=corpus, keys=list(keys)))


def release(tx: Transaction, corpus: str) -> None:
    """Give every batch back without blame, after a stop that was not their doing."""
    tx.execute("UPDATE store.claims SET held = false WHERE corpus = $corpus", corpus=corpus)


def release_overtaken(tx: Transaction, corpus: str) -> None:
    """A batch that was claimed after the erasure goes on."""
    tx.execute(
        """UPDATE store.claims SET held = false
           WHERE corpus = $corpus AND NOT list_contains($going_on::INTEGER[], batch)""",
        corpus=corpus,
        going_on=batches.under_way(tx, corpus),
    )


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
