"""The one write path: every change to a memory is a plan that goes through `apply`."""

from memtend.rules import marks
from memtend.rules.serving import withdrawn_by
from memtend.rules.staleness import without_stale_steps
from memtend.rules.time.chains import with_whole_chains
from memtend.schemas.memory import Memory
from memtend.schemas.plan import Operation, Outcome, Plan, PlanStatus, Step
from memtend.schemas.policy import LossGuard
from memtend.schemas.review import ReviewKind, ReviewQuestion
from memtend.store.database import Transaction
from memtend.store.tables import audit, conversations, former_uses, losses, memories, plans, reviews

_ONLY_ADD = (Operation.CREATE, Operation.CONFIRM)


def apply(
    tx: Transaction, plan: Plan, guard: LossGuard, *, approved: bool = False, once: bool = False
) -> Outcome:
    """Apply the steps that still hold, with their audit rows. Applying a plan again does nothing.

    `approved` means that a person has asked for exactly this, so the loss guard does not hold it.
    `once` is for a plan that was made in this transaction and ends with it, so needs no record.
    """
    if not once and plans.is_applied(tx, plan):
        return Outcome(plan=plan.but(steps=(), rulings=()))
    is_fresh = once and all(change.operation in _ONLY_ADD for change in plan.changes)
    plan, current = (plan, _as_planned(plan)) if is_fresh else mark_stale(tx, plan)

    is_weighed = plan.is_automatic or not approved
    lost, objection = losses.weigh(tx, plan, guard) if is_weighed else ([], None)
    if objection and not approved:
        return _hold(tx, plan, objection)
    if objection and plan.is_automatic:
        losses.mark_reviewed(tx, plan.corpus)
    elif not approved:
        losses.record(tx, plan, lost)

    plan = with_whole_chains(plan, current)
    _write(tx, plan, current)
    conversations.advance(tx, plan)
    _record_verdicts(tx, plan)
    if not once:
        plans.save(tx, plan, PlanStatus.APPLIED)
    return Outcome(plan=plan)


def mark_stale(tx: Transaction, plan: Plan) -> tuple[Plan, dict[str, Memory]]:
    """Mark the steps that the store has moved on from. Also returns the memories concerned."""
    asked_about = (i for step in plan.steps if step.question for i in step.question.memory_ids)
    named = {i for c in plan.changes for i in (c.memory.id, c.memory.superseded_by) if i}
    current = memories.by_id(tx, {*asked_about, *named})
    current |= memories.ended_by(tx, [c.memory.id for c in plan.changes if c.after is None])
    created = [c.memory for c in plan.changes if c.operation is Operation.CREATE]
    namesakes = memories.namesakes(tx, plan.corpus, created)
    may_settle = plan.is_automatic and any(change.before for change in plan.changes)
    disputed = memories.disputed(tx, plan.corpus) if may_settle else []
    still_open = reviews.open_among(tx, [i for step in plan.steps for i in step.settles])
    return without_stale_steps(plan, current, namesakes, still_open, set(disputed)), current


def _as_planned(plan: Plan) -> dict[str, Memory]:
    first = {change.memory.id: change.before for change in reversed(plan.changes)}
    return {memory_id: memory for memory_id, memory in first.items() if memory}


def _hold(tx: Transaction, plan: Plan, objection: str) -> Outcome:
    plans.save(tx, plan, PlanStatus.HELD)
    reason = f"Run {plan.run_id} is held: {objection}."
    question = ReviewQuestion(kind=ReviewKind.HELD_PLAN, memory_ids=(), texts=(), reason=reason)
    reviews.ask(tx, plan, [question])
    return Outcome(plan=plan, held_because=objection)


def _write(tx: Transaction, plan: Plan, current: dict[str, Memory]) -> None:
    steps = [step for step in plan.steps if not step.refusal]
    after = {change.memory.id: change.after for change in plan.changes}
    memories.hand_on_use(tx, dict(merge for step in steps for merge in _merges(step)))
    former_uses.follow(tx, plan)
    memories.replace(tx, current, after, arrivals=audit.append(tx, plan))

    stale = {c.memory.id for step in plan.steps if step.refusal for c in step.changes}
    memories.mark_judged(tx, plan.corpus, set(plan.judged) - stale)

    reviews.follow(tx, plan)
    arrived = (new for new in after.values() if new and new.id not in current)
    reviews.undismiss(tx, plan.corpus, (mark for new in arrived for mark in marks.learning(new)))
    reviews.dismiss(tx, plan, (mark for step in steps for mark in step.dismisses))
    tx.withdraw(plan.corpus, withdrawn_by(plan))


def _merges(step: Step) -> list[tuple[str, str]]:
    """Each memory that is merged away, with its survivor."""
    gone = [c.memory.id for c in step.changes if c.operation is Operation.MERGE and not c.after]
    return [(loser, c.after.id) for loser in gone for c in step.changes[:1] if c.after]


def _record_verdicts(tx: Transaction, plan: Plan) -> None:
    rulings = [(ruling.verdict, ruling.refusal) for ruling in plan.rulings] + [
        (ruling.verdict, ruling.refusal or step.refusal)
        for step in plan.steps
        for ruling in step.rulings
    ]
    tx.insert(
        "verdicts",
        [{**dict(verdict), "refusal": refusal} for verdict, refusal in rulings],
        run_id=plan.run_id,
        corpus=plan.corpus,
        recorded_at=tx.now,
    )
