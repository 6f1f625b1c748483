"""Showing, applying and rejecting the plans that a dry run saved or the loss guard held."""

from memtend.errors import InputError
from memtend.home import Home
from memtend.rules import marks
from memtend.rules.corpus_gates import require_enabled
from memtend.schemas.plan import Change, Plan, Step
from memtend.schemas.rebuild import REBUILD
from memtend.schemas.review import ReviewStatus
from memtend.schemas.run import RunStatus, RunSummary
from memtend.schemas.verdict import Refusal
from memtend.store.apply import apply, mark_stale
from memtend.store.database import Store, Transaction
from memtend.store.tables import audit, corpora, plans, reviews, runs


def changes_of(home: Home, run_id: str, limit: int | None = None) -> list[Change]:
    """What a run changed, as far as the audit log still tells, then what its plans would change."""
    with Store(home).read() as tx:
        applied = [entry.change for entry in audit.of_run(tx, run_id, limit) if entry.change]
        return applied + [change for plan in plans.waiting(tx, run_id) for change in plan.changes]


def waiting_steps(tx: Transaction, run_id: str) -> list[Step]:
    """The steps of a run's unapplied plans. Those that applying would refuse now are marked."""
    if not (waiting := plans.waiting(tx, run_id)):
        return []
    whole = waiting[0].but(steps=tuple(step for plan in waiting for step in plan.steps))
    return list(mark_stale(tx, whole)[0].steps)


def apply_saved(tx: Transaction, run_id: str, actor: str) -> RunSummary:
    """Exactly what was planned, apart from steps on memories that have changed since."""
    run = runs.get(tx, run_id)
    require_enabled(corpora.get(tx, run.corpus))
    if plans.were_dropped(tx, run_id):
        raise InputError(
            f"The plan of run {run_id} was rejected, replaced, erased or has passed retention. "
            "Make a new one."
        )
    guard = tx.home.policy(run.corpus).loss_guard
    waiting, stale = plans.waiting(tx, run_id), 0
    if not waiting and run.status is not RunStatus.PLANNED:
        note = "That run was already applied, so nothing more was changed."
        return runs.summarise(tx, run_id).but(notes=(note,))
    for plan in waiting:
        plan = _without_the_deleted(tx, plan) if run.flow == REBUILD else plan
        outcome = apply(tx, plan.but(actor=f"{plan.actor} via {actor}"), guard, approved=True)
        stale += sum(bool(step.refusal) for step in outcome.plan.steps)
    if run.status in (RunStatus.PLANNED, RunStatus.HELD):
        plans.close_review(tx, run_id, ReviewStatus.APPROVED)
        runs.finish(tx, run_id, RunStatus.COMPLETED)
    finding = f"{stale} of its steps were refused: their memories have changed since."
    return runs.summarise(tx, run_id).but(findings=(finding,) if stale else ())


def _without_the_deleted(tx: Transaction, plan: Plan) -> Plan:
    """A rebuild may wait for days, and must not add what a person has deleted meanwhile."""
    dismissed = reviews.Dismissed(tx, plan.corpus)

    def checked(step: Step) -> Step:
        gains = (change.memory for change in step.changes if not change.before)
        is_deleted = any(marks.is_dismissed(memory, dismissed, strictly=True) for memory in gains)
        return step.but(refusal=Refusal.DISMISSED) if is_deleted else step

    return plan.but(steps=tuple(map(checked, plan.steps)))


def reject_held(tx: Transaction, run_id: str) -> RunSummary:
    """Its losses are not proposed again. The next pass brings the rest of it back."""
    if not (waiting := plans.waiting(tx, run_id)):
        raise InputError("No plan of that run is waiting: it has been applied or dropped.")
    for plan in waiting:
        steps = (step for step in plan.steps if any(change.before for change in step.changes))
        reviews.dismiss(tx, plan, (m for step in steps for m in marks.of_changes(step.changes)))
    plans.reject(tx, run_id)
    runs.finish(tx, run_id, RunStatus.REJECTED)
    return runs.summarise(tx, run_id)
