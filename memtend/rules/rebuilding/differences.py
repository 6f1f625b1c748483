"""The fewest steps from a corpus as it is to the corpus as it was learnt again."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from memtend.rules import marks
from memtend.rules.time.following import threads
from memtend.schemas.memory import Memory
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import ReviewQuestion

_SUBSTANCE = {
    "text",
    "kind",
    "scope",
    "project",
    "tech",
    "priority",
    "status",
    "happened_on",
    "superseded_by",
}


@dataclass(frozen=True)
class Differences:
    old: Mapping[str, Memory]
    new: Mapping[str, Memory]
    # The old id of each new memory that has one.
    counterparts: Mapping[str, str]
    # Old memories that must not change, whatever was learnt.
    fixed: Collection[str]
    # New memories that the forgetting policy would remove at once.
    forgotten: Collection[str]

    def steps(self, questions: Iterable[ReviewQuestion]) -> list[Step]:
        afterwards = self._afterwards()
        changes = [
            _change(self.old.get(i), afterwards.get(i))
            for i in {**self.old, **afterwards}
            if self.old.get(i) != afterwards.get(i)
        ]
        asked = (self._asked_again(question, afterwards) for question in questions)
        return [*_in_steps(changes), *(Step(question=each) for each in asked if each)]

    def _afterwards(self) -> dict[str, Memory]:
        found = {}
        for memory in self.new.values():
            if final_id := self._final_id(memory.id):
                successor = memory.superseded_by and self._final_id(memory.superseded_by)
                memory = memory.but(id=final_id, superseded_by=successor)
                old = self.old.get(final_id)
                found[final_id] = _in_place_of(old, memory) if old else memory
        return found | {i: self.old[i] for i in self.fixed}

    def _final_id(self, new_id: str) -> str | None:
        return self.counterparts.get(new_id, None if new_id in self.forgotten else new_id)

    def _asked_again(
        self, question: ReviewQuestion, afterwards: Mapping[str, Memory]
    ) -> ReviewQuestion | None:
        ids = [self._final_id(i) for i in question.memory_ids]
        if None in ids:
            return None
        texts = tuple(afterwards[str(i)].text for i in ids)
        return question.but(memory_ids=tuple(ids), texts=texts)


def _in_place_of(old: Memory, new: Memory) -> Memory:
    """Nobody has said it again, so its time to live runs on."""
    if _substance(old) == _substance(new):
        return old
    labels = new if new.metadata else old
    return new.but(
        renewed_at=old.renewed_at,
        metadata=labels.metadata,
        earlier_metadata=labels.earlier_metadata,
    )


def _substance(memory: Memory) -> object:
    fields = memory.model_dump(include=_SUBSTANCE)
    return fields, memory.valid_to is None, set(marks.rereading(memory))


def _change(before: Memory | None, after: Memory | None) -> Change:
    if not before:
        return Change(operation=Operation.CREATE, after=after, reason="Learnt in a rebuild.")
    if not after:
        return Change(operation=Operation.DELETE, before=before, reason="Not learnt again.")
    operation, reason = Operation.UPDATE, "Learnt again."
    if before.valid_to and not after.valid_to:
        operation, reason = Operation.REOPEN, "Learnt again, and nothing ends it now."
    elif after.valid_to and not before.valid_to:
        operation, reason = Operation.END, "Learnt again, and a later memory ends it."
    elif before.superseded_by != after.superseded_by:
        reason = "Learnt again, and another memory ends it."
    elif set(marks.rereading(before)) != set(marks.rereading(after)):
        reason = "Learnt again, from other messages."
    return Change(operation=operation, before=before, after=after, reason=reason)


def _in_steps(changes: Sequence[Change]) -> Iterator[Step]:
    """What rests on one message, or is of one chain, is applied together or not at all.

    So if an old memory changes before the plan is applied, no new one is added beside it.
    """
    by_id = {change.memory.id: change for change in changes}
    links = [
        (memory.id, tie)
        for change in changes
        for memory in filter(None, (change.before, change.after))
        for tie in (memory.superseded_by or memory.id, *marks.rereading(memory))
    ]
    for thread in threads(links):
        yield Step(changes=tuple(by_id[i] for i in thread if i in by_id))
