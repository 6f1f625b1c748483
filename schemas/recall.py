"""What an agent is given."""

from datetime import date

from pydantic import Field

from memtend.schemas.base import Frozen, Metadata, UtcTime
from memtend.schemas.memory import Kind, Priority, Scope

# The score from which a memory fits a question.
MATCH_FROM = 0.3


class Recalled(Frozen):
    """A memory as recall serves it."""

    id: str
    text: str
    subject: str | None = None
    kind: Kind = Kind.FACT
    scope: Scope = Scope.PROJECT
    project: str | None = None
    tech: tuple[str, ...] = ()
    priority: Priority = Priority.PREFERENCE
    created_at: UtcTime
    expires_at: UtcTime | None = None
    # Whether it is part of a conflict that nobody has settled yet.
    disputed: bool = False
    valid_from: UtcTime = Field(default_factory=lambda given: given["created_at"])
    # Set if it has ended.
    valid_to: UtcTime | None = None
    superseded_by: str | None = None
    happened_on: date | None = None
    metadata: Metadata = {}
    # Only for indexing: a filter finds it by these too.
    earlier_metadata: tuple[Metadata, ...] = Field((), exclude=True)
    # It was a plan when it was said, and its day is over.
    has_passed: bool = False
    in_profile: bool = False
    # The likelihood that it bears on the question. With no question it is 0.
    score: float = 0

    @property
    def planned_for(self) -> date | None:
        is_ahead = self.happened_on and self.happened_on >= self.created_at.date()
        return self.happened_on if is_ahead and self.valid_from >= self.created_at else None

    @property
    def is_match(self) -> bool:
        return self.score >= MATCH_FROM


class Recall(Frozen):
    """A block for a prompt, and the memories in it in the order in which they appear."""

    text: str = ""
    memories: tuple[Recalled, ...] = ()
