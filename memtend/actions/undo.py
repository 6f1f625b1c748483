"""Undoing a run."""

from memtend.actions.manual_run import ManualRun
from memtend.errors import InputError
from memtend.rules.undo import reversal
from memtend.schemas.run import RunStatus, RunSummary
from memtend.store.database import Transaction
from memtend.store.tables import audit, losses, memories, plans, reviews, runs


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
    undoing = ManualRun(run.corpus, "undo", actor)
    undoing.apply(tx, steps)
    reviews.reverse_run(tx, run_id, undoing.run_id)
    reviews.ask_again(tx, run.corpus, undoing.run_id)
    losses.reverse_run(tx, run_id)
    plans.discard(tx, run_id)
    runs.finish(tx, run_id, RunStatus.UNDONE)
    return undoing.summary(tx, *findings)
