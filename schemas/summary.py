"""What an engine makes of a conversation: a summary, then candidate memories."""

from datetime import date

from pydantic import Field

from memtend.schemas.base import Frozen, LocalTime, UtcTime
from memtend.schemas.conversation import Conversation, Role
from memtend.schemas.memory import Kind, Priority, Scope
from memtend.schemas.verdict import Refusal


class Transcript(Frozen):
    """The redacted messages of one conversation that are not yet curated."""

    key: str
    conversation: Conversation
    subject_hash: str | None = None
    # Keyed hashes of the values that redaction took out, for the second gate.
    removed: frozenset[str] = frozenset()
    # Only in a rebuild: when it was learnt from before.
    learnt_at: UtcTime | None = None


class SummaryLine(Frozen):
    text: str
    message_ids: tuple[str, ...] = Field(min_length=1)
    role: Role = Role.USER
    # How strongly the engine believes that the line is worth remembering, from 0 to 1.
    weight: float = 1.0
    said_at: LocalTime | None = None
    # What the `local` engine made of it in its context, which curation no longer sees.
    kind: Kind = Kind.FACT
    is_firm: bool = False
    forgets: bool = False
    happened_on: date | None = None


class Sighting(Frozen):
    """Something that is only worth remembering if it recurs, such as a tool error and its fix."""

    # Equal in every conversation that shows the same pattern.
    signature: str
    text: str
    kind: Kind = Kind.QUERY_PATTERN
    message_ids: tuple[str, ...] = Field(min_length=1)


class Summary(Frozen):
    key: str
    lines: tuple[SummaryLine, ...] = ()
    # The most candidates that the conversation may yield.
    allowance: int


class Candidate(Frozen):
    text: str
    message_ids: tuple[str, ...]
    kind: Kind = Kind.FACT
    scope: Scope = Scope.PROJECT
    tech: tuple[str, ...] = ()
    priority: Priority = Priority.PREFERENCE
    happened_on: date | None = None
    # It is no memory, but says what the speaker wants forgotten.
    forgets: bool = False
    # Its line in the summary, which orders the candidates of one message.
    place: int = 0


class Candidates(Frozen):
    """The candidates of one conversation, best first."""

    key: str
    candidates: tuple[Candidate, ...] = ()
    # Why others were turned away. Their text is not kept, as it may be private.
    refusals: tuple[Refusal, ...] = ()


class Failure(Frozen):
    """A conversation or batch for which the model gave no usable answer."""

    key: str
    reason: str
