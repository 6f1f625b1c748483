"""Applying a run's saved or held plans, rejecting them, and undoing a run."""

from memtend.errors import InputError
from memtend.home import Home
from memtend.rules import marks
from memtend.rules.undoing import reversal
from memtend.schemas.plan import Change
from memtend.schemas.review import ReviewStatus
from memtend.schemas.run import RunStatus, RunSummary
from memtend.stages.by_hand import ByHand
from memtend.stages.corpus import require_enabled
from memtend.warehouse import audit, corpora, losses, memories, plans, reviews, runs
from memtend.warehouse.apply import apply
from memtend.warehouse.store import Store, Transaction


def changes_of(home: Home, run_id: str, limit: int | None = None) -> list[Change]:
    """What a run changed, as far as the audit log still tells, then what its plans would change."""
    with Store(home).read() as tx:
        applied = [entry.change for entry in audit.of_run(tx, run_id, limit) if entry.change]
        return applied + [change for plan in plans.waiting(tx, run_id) for change in plan.changes]


def apply_saved(tx: Transaction, run_id: str, actor: str) -> RunSummary:
    """Exactly what was planned, apart from steps on memories that have changed since."""
    run = runs.get(tx, run_id)
    require_enabled(corpora.get(tx, run.corpus))
    if plans.were_discarded(tx, run_id):
        raise InputError(
            f"The plan of run {run_id} was rejected, replaced, erased or has passed retention. "
            "Make a new one."
        )
    guard = tx.home.policy(run.corpus).loss_guard
    stale = 0
    for plan in plans.waiting(tx, run_id):
        outcome = apply(tx, plan.but(actor=f"{plan.actor} via {actor}"), guard, approved=True)
        stale += sum(bool(step.refusal) for step in outcome.plan.steps)
    if run.status in (RunStatus.PLANNED, RunStatus.HELD):
        plans.close_review(tx, run_id, ReviewStatus.APPROVED)
        runs.finish(tx, run_id, RunStatus.COMPLETED)
    finding = f"{stale} of its steps were refused: their memories have changed since."
    return runs.summarise(tx, run_id).but(findings=(finding,) if stale else ())


def reject_held(tx: Transaction, run_id: str) -> RunSummary:
    """Its losses are not proposed again. The next pass brings the rest of it back."""
    for plan in plans.waiting(tx, run_id):
        steps = (step for step in plan.steps if any(change.before for change in step.changes))
        reviews.dismiss(tx, plan, (m for step in steps for m in marks.of_changes(step.changes)))
    plans.discard(tx, run_id, ReviewStatus.REJECTED)
    runs.finish(tx, run_id, RunStatus.REJECTED)
    return runs.summarise(tx, run_id)


def undo(tx: Transaction, run_id: str, actor: str) -> RunSummary:
    run = runs.get(tx, run_id)
    if run.status is RunStatus.UNDONE:
        raise InputError(f"Run {run_id} has already been undone.")
    if run.status is RunStatus.PLANNED:
        raise InputError(f"Run {run_id} was a dry run, so there is nothing to undo.")
    if run.status is RunStatus.RUNNING and tx.home.is_locked(f"corpus-{run.corpus}"):
        raise InputError(f"Run {run_id} is still running. Undo it when it has ended.")

    entries = audit.of_run(tx, run_id)
    steps, left = reversal(entries, memories.by_id(tx, {e.memory_id for e in entries}), tx.now)
    if run.flow == "import":
        # The same file may well be imported again, done properly.
        steps = [step.but(dismisses=()) for step in steps]
    findings = tuple(f"{each.memory_id} is left as it is: {each.cause}." for each in left)
    if left and not steps:
        # Nothing was reversed, so it can be tried again once what stands in the way is undone.
        return RunSummary(run_id=run_id, corpus=run.corpus, status=run.status, findings=findings)
    undoing = ByHand(run.corpus, "undo", actor)
    undoing.apply(tx, steps)
    reviews.reverse_run(tx, run_id, undoing.run_id)
    losses.reverse_run(tx, run_id)
    plans.discard(tx, run_id)
    corpora.touch(tx, run.corpus)
    runs.finish(tx, run_id, RunStatus.UNDONE)
    return undoing.summary(tx, *findings)
