"""Checking a plan against the store as it is now."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping

from memtend.schemas.memory import Identity, Memory, Status
from memtend.schemas.plan import Change, Operation, Plan, Step
from memtend.schemas.verdict import Refusal


def without_stale_steps(
    plan: Plan,
    current: Mapping[str, Memory],
    namesakes: Iterable[Memory],
    open_reviews: Collection[str],
    disputed: Collection[str],
) -> Plan:
    """Refuse each step that was planned on a state that has passed. The others go on."""
    state: dict[str, Memory | None] = dict(current)
    holders = {memory.identity: memory for memory in namesakes}
    steps = []
    for step in plan.steps:
        if step.refusal:
            steps.append(step)
        elif _is_stale(step, plan.corpus, state, open_reviews):
            steps.append(step.but(refusal=Refusal.STALE))
        elif plan.is_automatic and any(_settles(change, disputed) for change in step.changes):
            steps.append(step.but(refusal=Refusal.OPEN_CONFLICT))
        elif _doubles(step, holders, state):
            steps.append(step.but(refusal=Refusal.DUPLICATE))
        else:
            steps.append(step)
            state.update((change.memory.id, change.after) for change in step.changes)
            holders.update((c.after.identity, c.after) for c in step.changes if c.after)
    return plan.but(steps=tuple(steps))


def _is_stale(
    step: Step, corpus: str, state: dict[str, Memory | None], open_reviews: Collection[str]
) -> bool:
    if any(review not in open_reviews for review in step.settles):
        return True
    if any(c.memory.corpus != corpus or c.before != state.get(c.memory.id) for c in step.changes):
        return True
    if step.question is None:
        return False
    afterwards = ChainMap({change.memory.id: change.after for change in step.changes}, state)
    memories = [afterwards.get(memory_id) for memory_id in step.question.memory_ids]
    return tuple(memory and memory.text for memory in memories) != step.question.texts


def _settles(change: Change, disputed: Collection[str]) -> bool:
    """A saved plan may be older than the conflict."""
    before, after = change.before, change.after
    if before is None or before.id not in disputed:
        return False
    return not after or after.text != before.text or after.priority.rank < before.priority.rank


def _doubles(
    step: Step, holders: Mapping[Identity, Memory], state: Mapping[str, Memory | None]
) -> bool:
    removed = {change.memory.id for change in step.changes if change.after is None}
    for change in step.changes:
        if change.operation is not Operation.CREATE:
            continue
        for memory in (change.memory, change.memory.but(status=Status.ACTIVE)):
            holder = holders.get(memory.identity)
            now = holder and state.get(holder.id, holder)
            if now and now.id not in removed and now.identity == memory.identity:
                return True
    return False
