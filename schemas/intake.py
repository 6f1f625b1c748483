"""What the store knows of a conversation, without its text."""

from enum import StrEnum

from memtend.schemas.base import Frozen, UtcTime


class ConversationStatus(StrEnum):
    WAITING = "waiting"
    CURATED = "curated"
    SKIPPED = "skipped"
    FAILED = "failed"
    # Only the keyed hashes are left, to know the conversation if it is read again.
    ERASED = "erased"


class Redo(StrEnum):
    FAILED = "failed"
    ALL = "all"


class TrackedConversation(Frozen):
    # Starts with a keyed hash of `id`, so that erasure finds it wherever it is cited.
    key: str
    corpus: str
    id: str | None
    subject_hash: str | None
    # For each message, a keyed hash of the conversation up to it.
    chain: tuple[int, ...]
    # The link that a longer copy of this conversation is sure to share.
    tip: int
    # If it is made of rows or spans: a keyed hash of each message, to know it in any other piece.
    marks: tuple[int, ...] = ()
    # Only with `marks`, in a personal corpus. Its later rows may name no one.
    subject: str | None = None
    # The number of messages that have been curated.
    watermark: int = 0
    status: ConversationStatus
    reason: str | None = None
    last_message_at: UtcTime | None = None
    due_at: UtcTime
