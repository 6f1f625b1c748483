"""Checking a plan against the store as it is now."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping

from memtend.schemas.memory import Identity, Memory, Status
from memtend.schemas.plan import Change, Operation, Plan, Step
from memtend.schemas.verdict import Action, Refusal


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
        elif plan.is_automatic and _settles_a_conflict(step, disputed):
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
    afterwards = ChainMap[str, Memory | None]({}, state)
    for change in step.changes:
        if change.memory.corpus != corpus or change.before != afterwards.get(change.memory.id):
            return True
        afterwards[change.memory.id] = change.after
    endings = (change.memory for change in step.changes if change.operation is Operation.END)
    if not all(afterwards.get(memory.superseded_by or memory.id) for memory in endings):
        return True
    if step.question is None:
        return False
    memories = [afterwards.get(memory_id) for memory_id in step.question.memory_ids]
    return tuple(memory and memory.text for memory in memories) != step.question.texts


def _settles_a_conflict(step: Step, disputed: Collection[str]) -> bool:
    """Whoever said one side may have it forgotten."""
    is_asked_for = any(ruling.verdict.action is Action.FORGET for ruling in step.rulings)
    return not is_asked_for and any(_settles(change, disputed) for change in step.changes)


def _settles(change: Change, disputed: Collection[str]) -> bool:
    """A saved plan may be older than the conflict."""
    before, after = change.before, change.after
    if before is None or before.id not in disputed:
        return False
    if not after or change.operation is Operation.END:
        return True
    return after.text != before.text or after.priority.rank < before.priority.rank


def _doubles(
    step: Step, holders: Mapping[Identity, Memory], state: dict[str, Memory | None]
) -> bool:
    afterwards = ChainMap({change.memory.id: change.after for change in step.changes}, state)
    for change in step.changes:
        if change.operation is not Operation.CREATE:
            continue
        for memory in (change.memory, change.memory.but(status=Status.ACTIVE)):
            holder = holders.get(memory.identity)
            now = holder and afterwards.get(holder.id, holder)
            if now and now.id != memory.id and now.identity == memory.identity:
                return True
    return False
