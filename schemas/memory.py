"""A memory: one self-contained statement, with where it came from."""

import secrets
from datetime import date, datetime
from enum import StrEnum

from pydantic import Field

from memtend.schemas.base import Frozen, Metadata, UtcTime, count_tokens

MAX_MEMORY_CHARS = 500
MAX_LABEL_CHARS = 100  # of a project or a tag
# Ends the key of a citation that stands for a call of `remember`.
REMEMBERED = "-remembered"
MAX_TAGS = 8


class Kind(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    RULE = "rule"
    DECISION = "decision"
    LESSON = "lesson"
    COLLECTION_PATTERN = "collection_pattern"
    QUERY_PATTERN = "query_pattern"


class Scope(StrEnum):
    PROJECT = "project"
    TECH = "tech"
    USER = "user"


class Priority(StrEnum):
    INFO = "info"
    PREFERENCE = "preference"
    STRONG = "strong"
    CONSTRAINT = "constraint"

    @property
    def rank(self) -> int:
        return list(Priority).index(self)

    @property
    def is_core(self) -> bool:
        return self in (Priority.STRONG, Priority.CONSTRAINT)


class Source(StrEnum):
    USER = "user"
    AGENT = "agent"
    PIPELINE = "pipeline"
    IMPORT = "import"


class Status(StrEnum):
    ACTIVE = "active"
    PROPOSED = "proposed"


Identity = tuple[str | None, str | None, str, Status, datetime | None]


# Format 1 made ids of this many digits. One that is derived today starts with the old one.
SHORT_ID_DIGITS = 12


def new_id() -> str:
    """96 bits: among a billion ids, the chance that any two are equal is below 1 in 10^11."""
    return secrets.token_hex(12)


class Citation(Frozen):
    """One conversation behind a memory, or only a person where there was no conversation."""

    conversation_key: str | None = None
    conversation_id: str | None = None
    message_ids: tuple[str, ...] = ()
    subject_hash: str | None = None
    # Erasure deletes a memory that a person's words shaped, and spares one they only confirmed.
    worded: bool = True
    # None for an imported record that has no date, and in what format 1 stored.
    said_at: UtcTime | None = None
    # Keyed hashes of runs of words in what was said, by which a pasted copy is recognised.
    passages: tuple[str, ...] = ()

    @property
    def conversation_hash(self) -> str | None:
        """The keyed hash of the conversation's id, with which its key starts."""
        return self.conversation_key and self.conversation_key.partition("-")[0]


class Statement(Frozen):
    """The part of a memory that its author chooses."""

    text: str = Field(min_length=1)
    kind: Kind = Kind.FACT
    scope: Scope = Scope.PROJECT
    project: str | None = None
    tech: tuple[str, ...] = ()
    priority: Priority = Priority.PREFERENCE


class MemoryRecord(Statement):
    """A memory as `import` reads it and `memory export` writes it."""

    subject: str | None = None
    source: Source = Source.IMPORT
    status: Status = Status.ACTIVE
    pinned: bool = False
    created_at: UtcTime | None = None
    expires_at: UtcTime | None = None
    valid_from: UtcTime | None = None
    valid_to: UtcTime | None = None
    happened_on: date | None = None
    citations: tuple[Citation, ...] = ()
    metadata: Metadata = {}


class Memory(Statement):
    id: str = Field(default_factory=new_id)
    corpus: str
    subject: str | None = None
    source: Source = Source.PIPELINE
    status: Status = Status.ACTIVE
    pinned: bool = False
    # When it was said, which can be years before it was learnt.
    created_at: UtcTime
    # When it was last learnt, confirmed or restored. Forgetting counts from here.
    renewed_at: UtcTime
    expires_at: UtcTime | None = None
    citations: tuple[Citation, ...] = ()
    # The memories that a promotion generalises.
    derived_from: tuple[str, ...] = ()
    # When it became true. If nothing says, when it was first said.
    valid_from: UtcTime = Field(default_factory=lambda given: given["created_at"])
    # Set when a later statement ends it. The link goes if that one is forgotten.
    valid_to: UtcTime | None = None
    superseded_by: str | None = None
    # The day of an event or a plan, in the speaker's own time zone.
    happened_on: date | None = None
    metadata: Metadata = {}
    # What it was labelled with when it was said before. A filter finds it by these too.
    earlier_metadata: tuple[Metadata, ...] = ()

    @property
    def is_standing(self) -> bool:
        return self.status is Status.ACTIVE and self.valid_to is None

    @property
    def said_at(self) -> list[datetime]:
        """Each time that it was said, in order."""
        return sorted({self.created_at, *(c.said_at for c in self.citations if c.said_at)})

    @property
    def last_said_at(self) -> datetime:
        return self.said_at[-1]

    @property
    def protected(self) -> bool:
        return self.pinned or self.source is Source.USER or self.priority is Priority.CONSTRAINT

    @property
    def identity(self) -> Identity:
        """Equal for two memories of a corpus that are the same to the letter."""
        return self.subject, self.project, self.text, self.status, self.valid_to

    @property
    def tokens(self) -> int:
        return count_tokens(self.text)

    @property
    def was_only_suggested(self) -> bool:
        """`remember` is different: whoever may call it may also correct and delete."""
        keys = (citation.conversation_key or "" for citation in self.citations)
        return self.source is Source.AGENT and not any(key.endswith(REMEMBERED) for key in keys)

    @property
    def evidence(self) -> int:
        """The number of distinct conversations behind it."""
        return len({citation.conversation_key for citation in self.citations} - {None})


class RequestToForget(Memory):
    """It meets its neighbours as a candidate does, and is never stored."""
