"""Adding a piece to the conversation that other files or runs began."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from memtend.rules import tracking
from memtend.rules.joining import Earlier, Later, continued
from memtend.schemas.conversation import ConversationPiece, Message, Role
from memtend.schemas.intake import ConversationStatus, TrackedConversation
from memtend.schemas.policy import Intake
from memtend.schemas.summary import Transcript
from memtend.store.database import Transaction
from memtend.store.tables import conversations


@dataclass(frozen=True)
class Addition:
    """The messages of a piece that go at the end of a stored conversation."""

    earlier: TrackedConversation
    # What still waits to be curated, redacted.
    waiting: Transcript | None
    piece: ConversationPiece
    # The mark of each, by its place in the piece.
    new: Mapping[int, int]

    @property
    def waiting_messages(self) -> tuple[Message, ...]:
        return self.waiting.conversation.messages if self.waiting else ()

    def messages(self, of_the_piece: Sequence[Message]) -> tuple[Message, ...]:
        """All that is then uncurated. A citation needs an id that no other message has."""
        messages = {message.id: message for message in self.waiting_messages}
        for number, place in enumerate(self.new, len(self.earlier.chain) + 1):
            message = of_the_piece[place]
            unique = f"m{number}" if self.piece.is_numbered else message.id
            while unique in messages:
                unique = f"{unique}-{number}"
            messages[unique] = message.but(id=unique)
        return tuple(messages.values())

    def tracked(
        self, alone: TrackedConversation, intake: Intake, key: bytes, now: datetime
    ) -> TrackedConversation:
        """The longer conversation, given what the piece would be by itself."""
        earlier = self.earlier
        chain = tracking.lengthened(earlier.chain, self.new.values(), key)
        due_at = max(earlier.due_at, alone.due_at)
        status, reason = tracking.status_of(
            self.messages(self.piece.messages),
            intake,
            idle=due_at <= now,
            was_long_enough=earlier.status is not ConversationStatus.SKIPPED,
        )
        times = filter(None, (earlier.last_message_at, alone.last_message_at))
        return alone.but(
            chain=chain,
            tip=chain[-1],
            watermark=len(earlier.chain) - len(self.waiting_messages),
            status=status,
            reason=reason,
            last_message_at=max(times, default=None),
            due_at=due_at,
        )


class Beginnings:
    """The stored conversations that these pieces may belong to."""

    def __init__(self, tx: Transaction, corpus: str, pieces: Sequence[ConversationPiece]) -> None:
        self._home = tx.home
        hashes = {tx.home.conversation_hash(piece.id) for piece in pieces}
        stored = conversations.in_pieces(tx, corpus, hashes)
        self._waiting = conversations.transcripts_by_key(tx, stored)
        self._by_id = defaultdict(list)
        for conversation in stored:
            self._by_id[conversation.key.partition("-")[0]].append(conversation)

    def of(self, piece: ConversationPiece, marks: Sequence[int]) -> TrackedConversation | None:
        stored = self._by_id.get(self._home.conversation_hash(piece.id), [])
        # A greeting that was alone so far may have named whoever sent it.
        for each in stored:
            if each.status is ConversationStatus.SKIPPED and set(marks).issuperset(each.marks):
                return each
        said = {mark for mark, m in zip(marks, piece.messages, strict=True) if m.role is Role.USER}
        index = continued(
            piece.id,
            Later(self._home.subject_hash(piece.subject), said, min(piece.times, default=None)),
            [Earlier(each.subject_hash, set(each.marks), each.last_message_at) for each in stored],
        )
        return None if index is None else stored[index]

    def addition(
        self,
        earlier: TrackedConversation,
        piece: ConversationPiece,
        marks: Sequence[int],
        *,
        again: bool,
    ) -> Addition | None:
        """None if the piece takes the stored one's place, which puts late rows in their order."""
        if (again or not earlier.watermark) and set(marks).issuperset(earlier.marks):
            return None
        known = set() if again else set(earlier.marks)
        new = {place: mark for place, mark in enumerate(marks) if mark not in known}
        return Addition(earlier, self._waiting.get(earlier.key), piece, new)
