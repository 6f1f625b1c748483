"""Conversations: their watermarks and the redacted messages that wait beyond them."""

from collections.abc import Collection, Iterable, Sequence

from memtend.schemas.intake import ConversationStatus, TrackedConversation
from memtend.schemas.plan import Plan, StoredSighting
from memtend.schemas.run import DECLINED, DID_NOT_FIT
from memtend.schemas.summary import Transcript
from memtend.store.database import Transaction

_KEYS = "key IN (SELECT unnest($keys::VARCHAR[]))"


def related(
    tx: Transaction, corpus: str, chains: Collection[Sequence[int]]
) -> list[TrackedConversation]:
    """The known conversations that one of these chains continues, repeats or falls short of."""
    return tx.models(
        TrackedConversation,
        """WITH alike AS (
               FROM store.conversations
               WHERE corpus = $corpus AND first_link IN (SELECT unnest($firsts::BIGINT[])))
           FROM alike WHERE tip IN (SELECT unnest($links::BIGINT[])) OR key IN (
               SELECT key FROM (SELECT key, unnest(chain) AS link FROM alike)
               WHERE link IN (SELECT unnest($ends::BIGINT[])))
           ORDER BY arrival""",
        corpus=corpus,
        firsts={chain[0] for chain in chains},
        links=[link for chain in chains for link in chain],
        ends=[chain[-1] for chain in chains],
    )


def in_pieces(tx: Transaction, corpus: str, hashes: Collection[str]) -> list[TrackedConversation]:
    """Those made of rows or spans whose id has one of these hashes, oldest first."""
    if not hashes:
        return []
    return tx.models(
        TrackedConversation,
        """FROM store.conversations WHERE corpus = $corpus AND len(marks) > 0
             AND split_part(key, '-', 1) IN (SELECT unnest($hashes::VARCHAR[]))
           ORDER BY last_message_at NULLS FIRST, arrival""",
        corpus=corpus,
        hashes=hashes,
    )


def erased_marks(tx: Transaction, corpus: str, among: Collection[int]) -> set[int]:
    query = """FROM (SELECT unnest(marks) AS mark FROM store.conversations
                     WHERE corpus = $corpus AND status = 'erased')
               WHERE mark IN (SELECT unnest($among::BIGINT[]))"""
    return set(tx.column(query, corpus=corpus, among=among)) if among else set()


def by_key(tx: Transaction, keys: Iterable[str]) -> dict[str, TrackedConversation]:
    found = tx.models(
        TrackedConversation, f"FROM store.conversations WHERE {_KEYS}", keys=list(keys)
    )
    return {conversation.key: conversation for conversation in found}


def save(tx: Transaction, tracked: Sequence[TrackedConversation], run_id: str | None) -> None:
    if not tracked:
        return
    last = tx.value("SELECT coalesce(max(arrival), 0) FROM store.conversations")
    arrivals = dict(
        tx.rows(
            f"DELETE FROM store.conversations WHERE {_KEYS} RETURNING key, arrival",
            keys=[conversation.key for conversation in tracked],
        )
    )
    rows = [
        dict(each, first_link=each.chain[0], arrival=arrivals.get(each.key, arrival))
        for arrival, each in enumerate(tracked, start=last + 1)
    ]
    tx.insert("conversations", rows, run_id=run_id)


def save_transcripts(tx: Transaction, corpus: str, transcripts: Sequence[Transcript]) -> None:
    _drop(tx, "transcripts", [transcript.key for transcript in transcripts])
    rows = [{"key": t.key, "body": t.model_dump_json(exclude_defaults=True)} for t in transcripts]
    tx.insert("transcripts", rows, corpus=corpus, stored_at=tx.now)


def transcripts(tx: Transaction, tracked: Sequence[TrackedConversation]) -> list[Transcript]:
    """What each conversation holds beyond its watermark."""
    found = transcripts_by_key(tx, tracked)
    return [found[conversation.key] for conversation in tracked]


def transcripts_by_key(
    tx: Transaction, tracked: Sequence[TrackedConversation]
) -> dict[str, Transcript]:
    """The same by key, for conversations that may have none."""
    wanted = {conversation.key: conversation for conversation in tracked}
    query = f"SELECT key, body FROM store.transcripts WHERE {_KEYS}"
    found = {}
    for key, body in tx.rows(query, keys=list(wanted)) if wanted else ():
        stored = Transcript.model_validate_json(body)
        new = stored.conversation.messages[wanted[key].watermark - len(wanted[key].chain) :]
        found[key] = stored.but(conversation=stored.conversation.but(messages=new))
    return found


def advance(tx: Transaction, plan: Plan) -> None:
    """Move the watermarks of the plan's conversations, and drop their curated transcripts."""
    if not plan.progress:
        return
    keys = [conversation.key for conversation in plan.progress]
    stored = by_key(tx, keys)
    moved = [_advanced(stored.get(planned.key), planned) for planned in plan.progress]
    save(tx, moved, plan.run_id)
    _drop(tx, "transcripts", [c.key for c in moved if c.status is ConversationStatus.CURATED])
    _drop(tx, "claims", keys)
    _drop(tx, "drafts", keys)

    stamp = {"corpus": plan.corpus, "stored_at": tx.now}
    tx.insert("summaries", [s for s in plan.summaries if s.lines], run_id=plan.run_id, **stamp)
    tx.insert("sightings", plan.sightings, **stamp)


def _advanced(
    stored: TrackedConversation | None, planned: TrackedConversation
) -> TrackedConversation:
    if stored and len(stored.chain) > len(planned.chain):
        # It grew while it was being curated, so the rest still waits.
        return stored.but(watermark=max(stored.watermark, planned.watermark))
    if stored and stored.watermark > planned.watermark:
        return stored
    return planned


def make_undated_due(tx: Transaction, corpus: str) -> None:
    tx.execute(
        """UPDATE store.conversations SET due_at = $now, reason = 'due in the next run'
           WHERE corpus = $corpus AND status = 'waiting' AND due_at > $now
             AND last_message_at IS NULL""",
        corpus=corpus,
        now=tx.now,
    )


def retry_failed(tx: Transaction, corpus: str) -> None:
    # The endpoint's limits may have been raised since.
    tx.execute(
        "DELETE FROM store.replies WHERE corpus = $corpus AND body IN ($too_long, $declined)",
        corpus=corpus,
        too_long=DID_NOT_FIT,
        declined=DECLINED,
    )
    tx.execute(
        """UPDATE store.conversations SET status = 'waiting', reason = 'to be tried again'
           WHERE corpus = $corpus AND status = 'failed'
             AND key IN (SELECT key FROM store.transcripts)""",
        corpus=corpus,
    )


def sightings(tx: Transaction, pattern_ids: Collection[str]) -> list[StoredSighting]:
    return tx.models(
        StoredSighting,
        """FROM store.sightings WHERE pattern_id IN (SELECT unnest($ids::VARCHAR[]))
           ORDER BY said_at""",
        ids=list(pattern_ids),
    )


def _drop(tx: Transaction, table: str, keys: Sequence[str]) -> None:
    if keys:
        tx.execute(f"DELETE FROM store.{table} WHERE {_KEYS}", keys=keys)
