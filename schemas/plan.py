"""A plan: everything that one transaction will do to a corpus."""

from enum import StrEnum

from pydantic import Field

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.intake import TrackedConversation
from memtend.schemas.memory import Citation, Kind, Memory, new_id
from memtend.schemas.review import ReviewQuestion, ReviewStatus
from memtend.schemas.summary import Summary
from memtend.schemas.verdict import Refusal, Ruling

PIPELINE = "pipeline"


class Operation(StrEnum):
    CREATE = "create"
    CONFIRM = "confirm"
    UPDATE = "update"
    MERGE = "merge"
    END = "end"
    REOPEN = "reopen"
    DELETE = "delete"
    EXPIRE = "expire"
    DECAY = "decay"
    EVICT = "evict"
    DEMOTE = "demote"
    RESTORE = "restore"
    REVERT = "revert"
    ERASE = "erase"


class Change(Frozen):
    operation: Operation
    before: Memory | None = None
    after: Memory | None = None
    reason: str
    basis: str | None = None

    @property
    def memory(self) -> Memory:
        memory = self.after or self.before
        assert memory, "a change has at least one image"
        return memory

    @property
    def is_counted(self) -> bool:
        """A merge counts by the memories that go, and not by their survivor too."""
        return self.operation is not Operation.MERGE or not self.after


class Step(Frozen):
    """Changes that are applied together or not at all, with the verdicts behind them."""

    changes: tuple[Change, ...] = ()
    question: ReviewQuestion | None = None
    rulings: tuple[Ruling, ...] = ()
    # Marks of proposals that must not be made again once this step is applied.
    dismisses: tuple[str, ...] = ()
    # Reviews that it answers. It is stale if one of them is no longer open.
    settles: dict[str, ReviewStatus] = {}
    refusal: Refusal | None = None
    # Set where one plan carries the writes of several callers, each of which is a run of its own.
    run_id: str | None = None
    actor: str | None = None


class StoredSighting(Frozen):
    """A sighting, kept until its pattern has recurred often enough to be learnt."""

    # The id that the pattern's memory has, or will have.
    pattern_id: str
    text: str
    kind: Kind
    project: str | None
    citation: Citation
    said_at: UtcTime


class Plan(Frozen):
    id: str = Field(default_factory=new_id)
    run_id: str
    corpus: str
    actor: str
    steps: tuple[Step, ...] = ()
    # Verdicts that change nothing: keeps and refusals.
    rulings: tuple[Ruling, ...] = ()
    # Conversations as they stand once this plan is applied.
    progress: tuple[TrackedConversation, ...] = ()
    summaries: tuple[Summary, ...] = ()
    sightings: tuple[StoredSighting, ...] = ()
    # Memories that consolidation need not look at again until they change.
    judged: tuple[str, ...] = ()

    @property
    def is_automatic(self) -> bool:
        """A run made it, even if a person applies it later."""
        return self.actor.startswith(PIPELINE)

    @property
    def changes(self) -> list[Change]:
        return [change for step in self.steps if not step.refusal for change in step.changes]


class PlanStatus(StrEnum):
    SAVED = "saved"
    HELD = "held"
    APPLIED = "applied"
    REJECTED = "rejected"
    DISCARDED = "discarded"


class Outcome(Frozen):
    """What apply did. The plan's refused steps are marked."""

    plan: Plan
    held_because: str | None = None


class AuditEntry(Frozen):
    seq: int
    recorded_at: UtcTime
    run_id: str
    corpus: str
    actor: str
    operation: Operation
    memory_id: str
    # The first entry of the step that this one belongs to.
    step: int
    # 1 if the memory came into being, -1 if it went.
    memory_delta: int
    before: Memory | None
    after: Memory | None
    reason: str | None

    @property
    def change(self) -> Change | None:
        """None once erasure or retention has removed the images."""
        if not (self.before or self.after):
            return None
        return Change(
            operation=self.operation, before=self.before, after=self.after, reason=self.reason or ""
        )
