"""Whether one memory may end another, and what ending it does."""

from collections.abc import Callable
from datetime import timedelta

from memtend.rules import marks
from memtend.rules.guards import GuardContext
from memtend.schemas.memory import Memory, Source
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.verdict import Refusal

# A conversation that is taken up again after longer than this tells a history.
_ONE_SITTING = timedelta(days=1)


def ended(earlier: Memory, later: Memory) -> Memory:
    said = earlier.last_said_at
    # A person may choose a successor that was also said before it.
    again = [moment for moment in later.said_at if moment > said]
    end = again[0] if again and later.created_at < said else max(later.valid_from, said)
    return earlier.but(valid_to=end, superseded_by=later.id)


def keeping_the_rest(memory: Memory, text: str, id_of: Callable[[str], str]) -> Step:
    """A step of its own, so that the ending goes ahead if this is stored already."""
    rest = reopened(memory).but(id=id_of(f"{memory.id} rest"), text=text)
    reason = "This part of an ended memory still holds."
    return Step(changes=(Change(operation=Operation.CREATE, after=rest, reason=reason),))


def reopened(memory: Memory) -> Memory:
    return memory.but(valid_to=None, superseded_by=None)


def may_end(earlier: Memory, later: Memory, context: GuardContext) -> bool:
    """A person decides on their own situation, by saying so. Anything else is a conflict."""
    is_undated = later.source is Source.IMPORT and not any(c.said_at for c in later.citations)
    return (
        (context.follows_changes or share_one_conversation(earlier, later))
        and have_one_speaker(earlier, later)
        and earlier.created_at < later.created_at
        and not (is_undated or later.was_only_suggested)
        and not (earlier.protected or earlier.id in context.disputed)
    )


def both_are_true(one: Memory, other: Memory, context: GuardContext) -> bool:
    """A person has said so."""
    return marks.ending(one.id, other.id) in context.dismissed


def is_replaced_at_once(earlier: Memory, later: Memory) -> bool:
    is_soon = later.created_at - earlier.created_at < _ONE_SITTING
    return is_soon and share_one_conversation(earlier, later)


def projects_agree(one: Memory, other: Memory) -> bool:
    return one.project == other.project or bool(one.subject and not (one.project and other.project))


def refusal_to_forget(request: Memory, memory: Memory, *, is_later: bool) -> Refusal | None:
    """`is_later` if the memory was said, or said again, after the request."""
    if not have_one_speaker(request, memory):
        return Refusal.OTHER_SUBJECT
    if memory.protected:
        return Refusal.PROTECTED
    return Refusal.SAID_LATER if is_later else None


def have_one_speaker(one: Memory, other: Memory) -> bool:
    if one.subject or other.subject:
        return one.subject == other.subject
    speakers = {c.subject_hash for memory in (one, other) for c in memory.citations}
    is_one = len(speakers) == 1 and None not in speakers and one.citations and other.citations
    return bool(is_one) or share_one_conversation(one, other)


def share_one_conversation(one: Memory, other: Memory) -> bool:
    """Neither has any other source."""
    ours, theirs = ({c.conversation_key for c in memory.citations} for memory in (one, other))
    return ours == theirs and len(ours) == 1 and None not in ours
