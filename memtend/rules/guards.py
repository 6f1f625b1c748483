"""The guards that judge every verdict, whichever engine gave it."""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memtend.rules import marks
from memtend.rules.copies import originals
from memtend.rules.merging import wording
from memtend.schemas.memory import MAX_MEMORY_CHARS, Memory, Priority, Source, new_id
from memtend.schemas.policy import Policy
from memtend.schemas.verdict import Action, Refusal, Verdict
from memtend.text.vetoes import clash, invents


@dataclass(frozen=True)
class GuardContext:
    """What the guards need to know beyond the memories themselves."""

    policy: Policy
    now: datetime
    is_private: Callable[[str], bool]
    is_risky: Callable[[str], bool] = lambda _text: False
    follows_changes: bool = False
    # The same id for the same words, so that a plan made again is the same plan.
    id_of: Callable[[str], str] = lambda _words: new_id()
    dismissed: Container[str] = frozenset()
    disputed: Collection[str] = frozenset()
    # Memories that wait for a person to admit them to the core, with their reviews' ids.
    nominated: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class GuardInput:
    verdict: Verdict
    memory: Memory
    # For a merge, the memory that stays.
    survivor: Memory | None
    context: GuardContext

    @property
    def removes(self) -> bool:
        return self.verdict.action in (Action.DELETE, Action.MERGE)

    @property
    def target(self) -> Memory:
        """The memory that a new text is for."""
        return self.survivor or self.memory

    @property
    def new_text(self) -> str | None:
        text = self.verdict.text if self.verdict.action is not Action.DELETE else None
        return text if text != self.target.text else None

    @property
    def new_priority(self) -> Priority | None:
        priority = self.verdict.priority if self.verdict.action is Action.UPDATE else None
        return priority if priority is not self.memory.priority else None


def subjects_never_mix(case: GuardInput) -> Refusal | None:
    return Refusal.OTHER_SUBJECT if case.target.subject != case.memory.subject else None


def dismissed_proposals_stay_dismissed(case: GuardInput) -> Refusal | None:
    mark = marks.removing(case.memory) if case.removes else marks.updating(case.memory)
    return Refusal.DISMISSED if mark in case.context.dismissed else None


def new_text_is_sound(case: GuardInput) -> Refusal | None:
    if case.new_text is None:
        return None
    sources = [case.target, case.memory]
    distorts = all(clash(case.new_text, source.text) for source in sources)
    refusal = unsound(case.new_text, sources, case.context)
    return refusal or (Refusal.INVENTED_FACTS if distorts else None)


def protected_memories_stay(case: GuardInput) -> Refusal | None:
    demotes = case.new_priority is not None and case.new_priority.rank < case.memory.priority.rank
    if case.memory.protected and (case.removes or demotes):
        return Refusal.PROTECTED
    return None


def history_stays(case: GuardInput) -> Refusal | None:
    return (
        Refusal.ENDED if case.memory.valid_to or (case.new_text and case.target.valid_to) else None
    )


def only_people_protect(case: GuardInput) -> Refusal | None:
    return Refusal.MAKES_PROTECTED if case.new_priority is Priority.CONSTRAINT else None


def open_conflicts_stay_open(case: GuardInput) -> Refusal | None:
    disputed = case.context.disputed
    changes_memory = case.removes or case.new_priority is not None
    if (changes_memory and case.memory.id in disputed) or (
        case.new_text and case.target.id in disputed
    ):
        return Refusal.OPEN_CONFLICT
    return None


def projects_keep_their_own(case: GuardInput) -> Refusal | None:
    ours, theirs = case.memory, case.target
    differ = ours.project and theirs.project and ours.project != theirs.project
    widens_protected = theirs.protected and theirs.project and not ours.project
    generalises = ours.id in theirs.derived_from or theirs.id in ours.derived_from
    return Refusal.OTHER_PROJECT if differ or widens_protected or generalises else None


def one_chat_cannot_reword_the_core(case: GuardInput) -> Refusal | None:
    sides = [case.memory, case.target]
    core = {wording(side.text) for side in sides if side.priority.is_core}
    outsider = any(
        is_hearsay(side) and not may_enter_core(side, case.context.policy) for side in sides
    )
    reworded = core and wording(case.new_text or case.target.text) not in core
    return Refusal.CORE_WORDING if outsider and reworded else None


def merged_texts_agree(case: GuardInput) -> Refusal | None:
    ours, theirs = case.memory.text, case.target.text
    return Refusal.TEXTS_CLASH if wording(ours) != wording(theirs) and clash(ours, theirs) else None


def protected_wording_needs_approval(case: GuardInput) -> Refusal | None:
    return Refusal.NEEDS_APPROVAL if case.new_text and case.target.protected else None


def risky_wording_needs_approval(case: GuardInput) -> Refusal | None:
    text = case.new_text
    return Refusal.NEEDS_APPROVAL if text and case.context.is_risky(text) else None


# The last three raise a question for a person, so they only see verdicts that pass the rest.
GUARDS = (
    subjects_never_mix,
    dismissed_proposals_stay_dismissed,
    protected_memories_stay,
    history_stays,
    only_people_protect,
    open_conflicts_stay_open,
    projects_keep_their_own,
    new_text_is_sound,
    one_chat_cannot_reword_the_core,
    merged_texts_agree,
    protected_wording_needs_approval,
    risky_wording_needs_approval,
)


def first_refusal(case: GuardInput) -> Refusal | None:
    return next(filter(None, (guard(case) for guard in GUARDS)), None)


def unsound(text: str, sources: Sequence[Memory], context: GuardContext) -> Refusal | None:
    """Why a model's wording of these memories may not be stored, if there is a reason."""
    if not text.strip() or len(text) > MAX_MEMORY_CHARS:
        return Refusal.BAD_LENGTH
    if context.is_private(text):
        return Refusal.PRIVATE_TEXT
    if invents(text, [source.text for source in sources]):
        return Refusal.INVENTED_FACTS
    return None


def is_hearsay(memory: Memory) -> bool:
    """Outside the core, on the word of a chat or an agent."""
    return memory.source in (Source.PIPELINE, Source.AGENT) and not memory.priority.is_core


def may_enter_core(memory: Memory, policy: Policy) -> bool:
    """One chat must not write everyone's prompt, nor one text that several people paste."""
    if memory.subject and memory.source is not Source.AGENT:
        return True
    witnesses = {citation.subject_hash for citation in originals(memory.citations)} - {None}
    return len(witnesses) >= policy.learning.core_subjects
