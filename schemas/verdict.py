"""What an engine is asked to judge, and what it proposes."""

from enum import StrEnum

from memtend.schemas.base import Frozen
from memtend.schemas.memory import Memory, Priority, Scope


class Action(StrEnum):
    KEEP = "keep"
    UPDATE = "update"
    MERGE = "merge"
    DELETE = "delete"
    CONFLICT = "conflict"
    PROMOTE = "promote"
    # The two give different values for something that has one at a time.
    CHANGE = "change"
    # The memory is a request to forget the other.
    FORGET = "forget"

    @property
    def may_repeat(self) -> bool:
        """Whether a memory may have it beside other verdicts, once for each other that it names."""
        return self in (Action.CONFLICT, Action.CHANGE, Action.FORGET)


class Refusal(StrEnum):
    UNKNOWN_ID = "unknown_id"
    REPEATED_ID = "repeated_id"
    MISSING_VERDICT = "missing_verdict"
    OTHER_SUBJECT = "other_subject"
    OTHER_PROJECT = "other_project"
    PROTECTED = "protected"
    MAKES_PROTECTED = "makes_protected"
    NEEDS_APPROVAL = "needs_approval"
    CORE_WORDING = "core_wording"
    OPEN_CONFLICT = "open_conflict"
    TEXTS_CLASH = "texts_clash"
    INVENTED_FACTS = "invented_facts"
    PRIVATE_TEXT = "private_text"
    BAD_LENGTH = "bad_length"
    NO_EVIDENCE = "no_evidence"
    OVER_CAP = "over_cap"
    MERGE_CYCLE = "merge_cycle"
    SURVIVOR = "survivor"
    TOO_FEW_PROJECTS = "too_few_projects"
    DISMISSED = "dismissed"
    DUPLICATE = "duplicate"
    STALE = "stale"
    ENDED = "ended"
    SAID_LATER = "said_later"


class Link(Frozen):
    """A memory and one of its nearest neighbours."""

    memory_id: str
    other_id: str
    similarity: float


class JudgeBatch(Frozen):
    """Related memories of one subject that are judged together."""

    key: str
    # Each of these gets a verdict.
    memories: tuple[Memory, ...]
    # These can only be named, as a survivor or as the other side of a conflict.
    context: tuple[Memory, ...] = ()
    links: tuple[Link, ...] = ()
    # Which of them are not stored yet, and which are in an open conflict.
    new: frozenset[str] = frozenset()
    disputed: frozenset[str] = frozenset()

    @property
    def shown(self) -> dict[str, Memory]:
        return {memory.id: memory for memory in (*self.memories, *self.context)}


class Verdict(Frozen):
    memory_id: str | None
    reason: str
    action: Action
    # The survivor of a merge, the other side of a conflict or a change, or what is to be forgotten.
    other_id: str | None = None
    # A new wording. For a change, the part of the earlier memory that still holds.
    text: str | None = None
    scope: Scope | None = None
    priority: Priority | None = None
    project: str | None = None
    # The model reply that it came from. Erasure follows this to the reason.
    basis: str | None = None


class Promotion(Frozen):
    """One intent that several projects share."""

    memory_ids: tuple[str, ...]
    reason: str
    text: str
    tech: tuple[str, ...] = ()
    basis: str | None = None


class Judgement(Frozen):
    key: str
    verdicts: tuple[Verdict, ...] = ()
    promotions: tuple[Promotion, ...] = ()
    # The memories on which the model failed while it judged the rest, with the reason.
    unanswered: dict[str, str] = {}


class Ruling(Frozen):
    """A verdict once the guards have seen it."""

    verdict: Verdict
    refusal: Refusal | None = None
