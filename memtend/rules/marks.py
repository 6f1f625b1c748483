"""Marks name a proposal, so that what a person deleted, rejected or undid does not return."""

from collections.abc import Container, Sequence

from memtend.rules.merging import wording
from memtend.schemas.memory import SHORT_ID_DIGITS, Memory, MemoryRecord
from memtend.schemas.plan import Change, Operation


def learning(memory: Memory) -> list[str]:
    return [
        repr(("learn", memory.subject, memory.project, wording(memory.text))),
        # Cut short, so that what was dismissed under format 1 stays dismissed.
        repr(("learn", memory.id[:SHORT_ID_DIGITS])),
    ]


def rereading(memory: Memory) -> list[str]:
    """Learning from the same messages, in whatever words."""
    return [
        repr(("reread", citation.conversation_key, message_id))
        for citation in memory.citations
        if citation.conversation_key
        for message_id in citation.message_ids
    ]


def is_dismissed(memory: Memory, dismissed: Container[str], *, strictly: bool = False) -> bool:
    """By its words, or by all of its messages. `strictly`, one message is enough."""
    closed = [mark in dismissed for mark in rereading(memory)]
    by_messages = any(closed) and (strictly or all(closed))
    return by_messages or any(mark in dismissed for mark in learning(memory))


def importing(record: MemoryRecord) -> str:
    """With another date, the same words have been said again."""
    dates = (record.created_at, record.valid_to)
    when = [moment and int(moment.timestamp()) for moment in dates]
    return repr((record.subject, record.project, record.text.strip(), when))


def removing(memory: Memory) -> str:
    return repr(("remove", memory.id, memory.text))


def updating(memory: Memory) -> str:
    return repr(("update", memory.id, memory.text))


def ending(one_id: str, other_id: str) -> str:
    return repr(("end", *sorted((one_id, other_id))))


def crowding_out(memory_id: str) -> str:
    return repr(("crowd out", memory_id))


def promoting(memory_id: str) -> str:
    return repr(("promote", memory_id))


def of_changes(changes: Sequence[Change]) -> list[str]:
    """The proposals behind one step. Both sides of a merge are marked, so it cannot be mirrored."""
    marks = []
    for change in changes:
        if change.before is None:
            marks += learning(change.memory) + [promoting(i) for i in change.memory.derived_from]
        elif change.operation is Operation.END:
            marks.append(ending(change.before.id, str(change.memory.superseded_by)))
        elif change.operation is Operation.UPDATE:
            marks.append(updating(change.before))
        elif change.operation in (Operation.EVICT, Operation.DEMOTE):
            marks.append(crowding_out(change.before.id))
        elif change.operation not in (Operation.CONFIRM, Operation.REOPEN):
            marks.append(removing(change.before))
    return marks
