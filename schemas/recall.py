"""What an agent is given."""

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.memory import Kind, Priority, Scope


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


class Recall(Frozen):
    """A block for a prompt, and the memories in it in the order in which they appear."""

    text: str = ""
    memories: tuple[Recalled, ...] = ()
