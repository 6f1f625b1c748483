"""Prompt snapshots: the prefix that each chat was given."""

from dataclasses import asdict, dataclass

from memtend.schemas.base import Frozen
from memtend.store.database import Transaction

_THE_CHAT = """corpus = $corpus AND chat_hash = $chat_hash
               AND subject_hash IS NOT DISTINCT FROM $subject_hash"""


@dataclass(frozen=True)
class ChatKey:
    """The subject is part of the key, so that a reused chat id shows nobody another's memory."""

    corpus: str
    chat_hash: str
    subject_hash: str | None


class Snapshot(Frozen):
    persona: str
    core: str
    memory_ids: tuple[str, ...]
    version: int = 1

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, (self.persona, self.core)))


def find(tx: Transaction, chat: ChatKey) -> Snapshot | None:
    found = tx.models(Snapshot, f"FROM store.snapshots WHERE {_THE_CHAT}", **asdict(chat))
    return found[0] if found else None


def save(tx: Transaction, chat: ChatKey, snapshot: Snapshot) -> None:
    tx.execute(f"DELETE FROM store.snapshots WHERE {_THE_CHAT}", **asdict(chat))
    tx.insert("snapshots", [snapshot], **asdict(chat), refreshed_at=tx.now, used_at=tx.now)


def keep_alive(tx: Transaction, chat: ChatKey) -> None:
    """Retention counts whole days, so one write a day is enough."""
    tx.execute(
        f"""UPDATE store.snapshots SET used_at = $now
            WHERE {_THE_CHAT} AND used_at < date_trunc('day', $now)""",
        **asdict(chat),
        now=tx.now,
    )
