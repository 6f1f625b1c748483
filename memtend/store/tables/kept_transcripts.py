"""Whole redacted conversations, kept so that a rebuild can read them again."""

from collections.abc import Collection, Sequence

from memtend.schemas.summary import Transcript
from memtend.store.database import Transaction

_NAMED = "FROM store.kept_transcripts WHERE key IN (SELECT unnest($keys::VARCHAR[]))"


def save(tx: Transaction, corpus: str, parts: Sequence[tuple[int, Transcript]]) -> None:
    """Each part follows that many messages. If those were not kept, it is of no use."""
    earlier = by_key(tx, [part.key for start, part in parts if start])
    whole = []
    for start, part in parts:
        before = earlier.get(part.key)
        opening = before.conversation.messages[:start] if before else ()
        if len(opening) == start:
            said = part.conversation.but(messages=opening + part.conversation.messages)
            removed = part.removed | before.removed if before else part.removed
            whole.append(part.but(conversation=said, removed=removed))
    tx.execute(f"DELETE {_NAMED}", keys=[transcript.key for transcript in whole])
    rows = [{"key": t.key, "body": t.model_dump_json(exclude_defaults=True)} for t in whole]
    tx.insert("kept_transcripts", rows, corpus=corpus, stored_at=tx.now)


def by_key(tx: Transaction, keys: Collection[str]) -> dict[str, Transcript]:
    rows = tx.rows(f"SELECT key, body {_NAMED}", keys=list(keys))
    return {key: Transcript.model_validate_json(body) for key, body in rows}
