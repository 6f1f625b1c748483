"""The loss guard: too much may not be removed, ended, shortened or demoted unreviewed."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from memtend.rules.merging import wording
from memtend.schemas.base import Frozen
from memtend.schemas.memory import Status
from memtend.schemas.plan import Change, Operation, Plan, Step
from memtend.schemas.policy import LossGuard

_UNDER_THE_POLICY = (Operation.EXPIRE, Operation.DECAY)


class Loss(Frozen):
    memory_id: str
    subject_hash: str | None
    tokens: int


def losses_of(plan: Plan, subject_hash: Callable[[str | None], str | None]) -> list[Loss]:
    created = {change.memory.id for change in plan.changes if change.before is None}
    return [
        Loss(memory_id=c.memory.id, subject_hash=subject_hash(c.memory.subject), tokens=tokens)
        for step in plan.steps
        if not step.refusal
        for c in step.changes
        if c.memory.id not in created and (tokens := _tokens_lost(c, step))
    ]


def _tokens_lost(change: Change, step: Step) -> int:
    before, after = change.before, change.after
    if before is None or before.status is Status.PROPOSED or change.operation in _UNDER_THE_POLICY:
        return 0
    if after is None:
        kept = {wording(other.after.text) for other in step.changes if other.after}
        return 0 if wording(before.text) in kept else before.tokens
    if change.operation is Operation.END or after.priority.rank < before.priority.rank:
        return before.tokens
    return max(0, before.tokens - after.tokens)


def excessive_loss(
    planned: Sequence[Loss],
    recent: Sequence[Loss],
    tokens_in_all: int,
    tokens_held: Mapping[str | None, int],
    guard: LossGuard,
) -> str | None:
    """Why the planned losses, on top of the recent ones, need a person's approval, if they do."""
    if objection := _objection(planned, recent, tokens_in_all, guard):
        return objection.format(whose="the corpus's")

    by_subject: dict[str | None, tuple[list[Loss], list[Loss]]] = defaultdict(lambda: ([], []))
    for loss in planned:
        by_subject[loss.subject_hash][0].append(loss)
    for loss in recent:
        by_subject[loss.subject_hash][1].append(loss)
    for subject, (now, lately) in by_subject.items():
        if now and (objection := _objection(now, lately, tokens_held.get(subject, 0), guard)):
            return objection.format(whose="one subject's")
    return None


def tokens_that_bear(losses: Sequence[Loss], guard: LossGuard) -> int:
    """In a corpus of this size or more, the losses are within the guard's share."""
    return int(sum(loss.tokens for loss in losses) / max(guard.share, 1e-9)) + 1


def _objection(
    planned: Sequence[Loss], recent: Sequence[Loss], tokens_held: int, guard: LossGuard
) -> str | None:
    memories = len({loss.memory_id for loss in (*planned, *recent)})
    gone = sum(loss.tokens for loss in recent)
    share = (gone + sum(loss.tokens for loss in planned)) / max(1, gone + tokens_held)
    if memories <= guard.memories or share <= guard.share:
        return None
    window = f", counting the last {guard.window_days:g} days" if recent else ""
    return (
        f"it would remove, end, shorten or demote {memories} memories and {share:.0%} of "
        f"{{whose}} tokens{window}"
    )
