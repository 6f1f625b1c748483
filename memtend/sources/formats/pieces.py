"""Make a conversation that other files and runs may add to."""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from memtend.schemas.conversation import Conversation, ConversationPiece
from memtend.sources.formats.messages import RawMessage, assemble


def marks_of(signs: Iterable[Hashable]) -> list[bytes]:
    """A sign is what stays the same wherever a message is read. Equal ones are counted apart."""
    seen: Counter[Hashable] = Counter()
    marks = []
    for sign in signs:
        seen[sign] += 1
        marks.append(hashlib.blake2b(ascii((sign, seen[sign])).encode(), digest_size=12).digest())
    return marks


def assemble_piece(
    turns: Sequence[RawMessage],
    marks: Sequence[bytes],
    given_id: str | None,
    subject: str | None,
    project: str | None = None,
) -> Conversation:
    """Without an id, nothing can be added to it."""
    whole = assemble(turns, given_id, subject, project)
    if not whole.id:
        return whole
    is_numbered = not any(turn.id for turn in turns)
    return ConversationPiece.model_construct(
        **dict(whole), marks=tuple(marks), is_numbered=is_numbered
    )
