"""A conversation in memtend's native shape, a superset of OpenAI's chat format."""

import re
from enum import StrEnum
from typing import Literal

from pydantic import Field

from memtend.schemas.base import Frozen, LocalTime, Metadata, UtcTime, in_utc

# What redaction leaves in place of a private value, such as [PERSON_1] or [EMAIL_2].
PLACEHOLDER = re.compile(r"\[(?P<kind>[A-Z][A-Z_]{1,30})_(?P<number>\d{1,9})\]")


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"
    TOOL = "tool"


class Function(Frozen):
    name: str
    arguments: str = ""


class ToolCall(Frozen):
    id: str | None = None
    type: Literal["function"] = "function"
    function: Function


class Message(Frozen):
    id: str
    role: Role
    content: str = ""
    name: str | None = None
    timestamp: LocalTime | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None


class Conversation(Frozen):
    id: str | None = None
    subject: str | None = None
    project: str | None = None
    messages: tuple[Message, ...]
    # Only from an agent's hand-over. What is learnt from it gets the same.
    metadata: Metadata = Field({}, exclude_if=lambda given: not given)

    @property
    def times(self) -> list[UtcTime]:
        return sorted(in_utc(message.timestamp) for message in self.messages if message.timestamp)


class ConversationPiece(Conversation):
    """A conversation made of rows or spans, of which other files and runs may bring more."""

    id: str
    # For each message, a digest by which it is known in any other piece.
    marks: tuple[bytes, ...] = Field(exclude=True, repr=False)
    # Whether its messages' ids only count them, and so start anew in each piece.
    is_numbered: bool = Field(exclude=True, repr=False)

    def whole(self) -> Conversation:
        return Conversation(
            id=self.id, subject=self.subject, project=self.project, messages=self.messages
        )
