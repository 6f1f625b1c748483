"""Knowing a conversation again, and deciding when it is due."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from memtend.schemas.base import in_utc
from memtend.schemas.conversation import Conversation, ConversationPiece, Message, Role
from memtend.schemas.intake import ConversationStatus, TrackedConversation
from memtend.schemas.policy import Intake


def chain_of(conversation: Conversation, key: bytes) -> tuple[int, ...]:
    """For each message, a keyed hash of whose conversation it is and all that was said so far."""
    # Without an id, the same words on another day are another conversation.
    name = conversation.id or next(
        (str(m.timestamp and in_utc(m.timestamp)) for m in conversation.messages), None
    )
    state = hashlib.blake2b(key=key, digest_size=8)
    state.update(repr((name, conversation.subject, conversation.project)).encode())
    chain = []
    for message in conversation.messages:
        calls = [(call.function.name, call.function.arguments) for call in message.tool_calls]
        content = message.content.encode("utf-8", "surrogatepass")
        state.update(repr((message.role.value, message.name, calls, len(content))).encode())
        state.update(content)
        chain.append(int.from_bytes(state.digest(), signed=True))
    return tuple(chain)


def marks_of(piece: ConversationPiece, key: bytes) -> tuple[int, ...]:
    return tuple(_keyed(piece.id.encode() + mark, key) for mark in piece.marks)


def lengthened(chain: Sequence[int], marks: Iterable[int], key: bytes) -> tuple[int, ...]:
    """A chain with a link for each added message. The words before them are no longer known."""
    longer = list(chain)
    for mark in marks:
        longer.append(_keyed(f"{longer[-1]} {mark}".encode(), key))
    return tuple(longer)


def _keyed(data: bytes, key: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(data, key=key, digest_size=8).digest(), signed=True)


class KnownConversations:
    """Conversations that have been read before."""

    def __init__(self, tracked: Iterable[TrackedConversation]) -> None:
        self._by_tip: dict[int, TrackedConversation] = {}
        self._by_link: dict[int, TrackedConversation] = {}
        self._by_key: dict[str, TrackedConversation] = {}
        for conversation in tracked:
            self.add(conversation)

    def add(self, conversation: TrackedConversation) -> None:
        if earlier := self._by_key.get(conversation.key):
            self._by_tip.pop(earlier.tip, None)
        self._by_key[conversation.key] = self._by_tip[conversation.tip] = conversation
        self._by_link.update(dict.fromkeys(conversation.chain, conversation))

    def containing(self, chain: Sequence[int]) -> TrackedConversation | None:
        """The conversation that already has all of these messages."""
        return self._by_tip.get(chain[-1]) or self._by_link.get(chain[-1])

    def continued_by(self, chain: Sequence[int]) -> TrackedConversation | None:
        return next((self._by_tip[link] for link in reversed(chain) if link in self._by_tip), None)


def due_at(conversation: Conversation, intake: Intake, now: datetime, *, is_live: bool) -> datetime:
    """With no times, one that an agent hands over is from just now, and one in a file is idle."""
    times = conversation.times or ([now] if is_live else [])
    # A clock that is far out must not keep a conversation waiting for years.
    return min(times[-1], now) + timedelta(minutes=intake.idle_minutes) if times else now


def tip_of(conversation: Conversation, chain: Sequence[int], *, idle: bool) -> int:
    """A reply at the end of a live conversation may still be being written."""
    unfinished = not idle and len(chain) > 1 and conversation.messages[-1].role is Role.ASSISTANT
    return chain[-2] if unfinished else chain[-1]


def status_of(
    messages: Iterable[Message], intake: Intake, *, idle: bool, was_long_enough: bool = False
) -> tuple[ConversationStatus, str]:
    spoken = sum(m.role in (Role.USER, Role.ASSISTANT) for m in messages)
    if spoken < intake.min_messages and not was_long_enough:
        reason = f"fewer than {intake.min_messages} user or assistant messages so far"
        return ConversationStatus.SKIPPED, reason
    if idle:
        return ConversationStatus.WAITING, "due in the next run"
    return ConversationStatus.WAITING, f"due once idle for {intake.idle_minutes:g} minutes"
