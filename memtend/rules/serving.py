"""What a plan means for the memories that agents are served."""

from memtend.schemas.memory import Memory, Status
from memtend.schemas.plan import Plan


def withdrawn_by(plan: Plan) -> frozenset[str]:
    """The memories that may no longer be served as they were published.

    A run's rewording keeps the meaning, so the old one can be served until it is published.
    """
    return frozenset(
        before.id
        for before, after in ((change.before, change.after) for change in plan.changes)
        if before and _is_served(before)
        if not (after and _is_served(after))
        or (
            (after.text, after.valid_to) != (before.text, before.valid_to) and not plan.is_automatic
        )
    )


def _is_served(memory: Memory | None) -> bool:
    return memory is not None and memory.status is Status.ACTIVE
