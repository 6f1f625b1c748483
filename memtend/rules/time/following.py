"""The steps that follow changes, once a plan's other steps have had their effect."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memtend.rules.guards import GuardContext
from memtend.rules.time.endings import both_are_true, keeping_the_rest, may_end, reopened
from memtend.rules.time.intervals import intervals
from memtend.schemas.memory import Memory
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import ReviewKind, ReviewQuestion
from memtend.schemas.verdict import Ruling, Verdict

# Each verdict of a change, by the ids of its earlier and its later memory.
Changes = Mapping[tuple[str, str], Verdict]

_REASON = "Something else has been said of it since."


def following_steps(
    memories: Mapping[str, Memory], touched: set[str], changes: Changes, context: GuardContext
) -> Iterator[Step]:
    """One step for each thread of memories that a change or a `touched` memory is part of."""
    links = [(m.id, m.superseded_by) for m in memories.values() if m.superseded_by in memories]
    links += changes
    links += [(m.id, m.id) for m in memories.values() if m.valid_to]
    for ids in threads(links):
        own = {pair: verdict for pair, verdict in changes.items() if pair[0] in ids}
        if own or not touched.isdisjoint(ids):
            yield from _steps({i: memories[i] for i in ids}, own, context)


def threads(links: Sequence[tuple[str, str | None]]) -> list[list[str]]:
    """The groups of names that these links connect."""
    thread_of: dict[str, list[str]] = {}
    for link in links:
        one, other = (thread_of.setdefault(str(end), [str(end)]) for end in link)
        if one is not other:
            one, other = sorted((one, other), key=len, reverse=True)
            one += other
            thread_of.update(dict.fromkeys(other, one))
    return list({id(thread): thread for thread in thread_of.values()}.values())


def _steps(
    thread: Mapping[str, Memory], verdicts: Changes, context: GuardContext
) -> Iterator[Step]:
    rivals = [frozenset(pair) for pair in verdicts]
    settled = {m.id: m for m in intervals(list(thread.values()), rivals, context.id_of)}
    of_memory = defaultdict(list)
    for (earlier, _), verdict in verdicts.items():
        of_memory[earlier].append(verdict)

    changes: list[Change] = []
    questions = []
    for memory in settled.values():
        before, after = thread.get(memory.id), memory
        successor = settled.get(memory.superseded_by or "")
        # A chain can imply an ending that no guard has seen yet.
        if successor and before and not before.valid_to:
            if both_are_true(memory, successor, context):
                after = reopened(memory)
            elif not may_end(memory, successor, context):
                after = reopened(memory)
                questions.append(_conflict(memory, successor))
        if after != before:
            changes.append(_change(before, after, of_memory[memory.id]))
            left = [verdict.text for verdict in of_memory[memory.id] if verdict.text]
            if left and changes[-1].operation is Operation.END:
                yield keeping_the_rest(after, min(left, key=len), context.id_of)
    rulings = tuple(Ruling(verdict=verdict) for verdict in verdicts.values())
    if changes or rulings:
        yield Step(changes=tuple(changes), rulings=rulings)
    yield from (Step(question=question) for question in questions)


def _change(before: Memory | None, after: Memory, verdicts: Sequence[Verdict]) -> Change:
    if before is None:
        return Change(operation=Operation.CREATE, after=after, reason="It has become true again.")
    change = Change(operation=Operation.UPDATE, before=before, after=after, reason=_REASON)
    if before.valid_to or not after.valid_to:
        return change
    cause = {"reason": verdicts[0].reason, "basis": verdicts[0].basis} if verdicts else {}
    return change.but(operation=Operation.END, **cause)


def _conflict(earlier: Memory, later: Memory) -> ReviewQuestion:
    return ReviewQuestion(
        kind=ReviewKind.CONFLICT,
        memory_ids=(later.id, earlier.id),
        texts=(later.text, earlier.text),
        reason="What had ended has been said again.",
    )
