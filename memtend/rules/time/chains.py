"""Keeping every `superseded_by` pointed at a memory that is there."""

from collections.abc import Mapping

from memtend.rules.time.endings import reopened
from memtend.schemas.memory import Memory
from memtend.schemas.plan import Change, Operation, Plan

_REASON = "The memory that ended it is gone."


def with_whole_chains(plan: Plan, current: Mapping[str, Memory]) -> Plan:
    """`current` has the plan's memories, and those that end them or that they end.

    When a person removes a successor, it should not have been there, and what it ended holds
    until the next one. When a run forgets it, what it ended is still over.
    """
    state: dict[str, Memory | None] = dict(current)
    last_step: dict[str, int] = {}
    removals: dict[str, tuple[Memory, Memory | None]] = {}
    for number, step in enumerate(plan.steps):
        changes = () if step.refusal else step.changes
        survivor = next((c.after for c in changes if c.operation is Operation.MERGE), None)
        for change in changes:
            state[change.memory.id], last_step[change.memory.id] = change.after, number
            if change.after is None:
                removals[change.memory.id] = change.memory, survivor

    steps = list(plan.steps)
    for memory in filter(None, state.values()):
        mended, involved = memory, [memory.id]
        while (lost := mended.superseded_by) and not state.get(lost):
            gone, survivor = (
                removals.get(lost, (None, None)) if lost not in involved else (None,) * 2
            )
            involved.append(lost)
            if survivor:
                mended = mended.but(superseded_by=survivor.id)
            elif plan.is_automatic or not gone:
                mended = mended.but(superseded_by=gone and gone.superseded_by)
            else:
                mended = mended.but(superseded_by=gone.superseded_by, valid_to=gone.valid_to)
        if mended.superseded_by == mended.id:
            mended = reopened(mended)
        places = [last_step[i] for i in involved if i in last_step]
        if mended != memory and places:
            operation = Operation.UPDATE if mended.valid_to else Operation.REOPEN
            change = Change(operation=operation, before=memory, after=mended, reason=_REASON)
            step = steps[max(places)]
            steps[max(places)] = step.but(changes=(*step.changes, change))
    return plan.but(steps=tuple(steps))
