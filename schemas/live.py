"""What a client gets back when it writes memories and manages them."""

from datetime import date
from typing import Literal, Self

from memtend.schemas.base import Frozen, Metadata, UtcTime
from memtend.schemas.memory import Kind, Memory, Priority, Source, Status
from memtend.schemas.plan import Operation
from memtend.schemas.run import Reading


class StoredMemory(Frozen):
    id: str
    text: str
    subject: str | None
    kind: Kind
    project: str | None
    tech: tuple[str, ...]
    metadata: Metadata
    priority: Priority
    source: Source
    # A `proposed` one waits for a person, and is not recalled.
    status: Status
    protected: bool
    # The conversations in which it was said, and the times that it was remembered.
    evidence: int
    created_at: UtcTime
    renewed_at: UtcTime
    expires_at: UtcTime | None
    valid_from: UtcTime
    valid_to: UtcTime | None
    superseded_by: str | None
    happened_on: date | None

    @classmethod
    def of(cls, memory: Memory) -> Self:
        return cls.model_validate(memory, from_attributes=True)


class MemoryPage(Frozen):
    memories: tuple[StoredMemory, ...]
    # None on the last page.
    next_cursor: str | None


class MemoryChange(Frozen):
    operation: Operation
    recorded_at: UtcTime
    run_id: str
    # The texts. Both are None once retention has removed them.
    before: str | None
    after: str | None


class Learnt(Reading):
    """What came of conversations that were learnt from at once."""

    run_id: str | None = None
    added: tuple[StoredMemory, ...] = ()
    # Reworded, or said again.
    changed: tuple[StoredMemory, ...] = ()
    ended: tuple[StoredMemory, ...] = ()
    # Forgotten on request, or merged into another.
    removed: tuple[StoredMemory, ...] = ()
    # Why less may have been learnt than was said: a held plan, a spend cap, a failed conversation.
    findings: tuple[str, ...] = ()


class Suggestion(Frozen):
    """What came of a suggestion."""

    # `known`: the corpus holds it already. `declined`: it was deleted, rejected or erased.
    outcome: Literal["proposed", "known", "declined"]
    # As it was stored or compared, after redaction.
    text: str
    memory_id: str | None = None


class Prefix(Frozen):
    text: str
    memory_ids: tuple[str, ...] = ()


class Compaction(Prefix):
    changed: bool
