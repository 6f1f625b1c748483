"""Undoing a run."""

from memtend.actions.manual_run import ManualRun
from memtend.errors import InputError
from memtend.rules.undo import Reversal, reversal
from memtend.schemas.plan import Operation, Step
from memtend.schemas.rebuild import REBUILD
from memtend.schemas.run import RunRecord, RunStatus, RunSummary
from memtend.store.database import Transaction
from memtend.store.queries import history
from memtend.store.tables import losses, memories, plans, reversals, reviews, runs

SWITCHES = ("enable", "disable")


def remaining(tx: Transaction, run_id: str) -> Reversal:
    """What undoing a run would do now. What is undone already is left out."""
    entries = reversals.entries_in_force(tx, run_id)
    ids = {entry.memory_id for entry in entries}
    current = memories.by_id(tx, ids)
    removals = history.last_changes(tx, ids - current.keys()).values()
    merged_away = {last.memory_id for last in removals if last.operation is Operation.MERGE}
    return reversal(entries, current, merged_away, tx.now)


def undo(tx: Transaction, run_id: str, actor: str) -> RunSummary:
    """If some of it has to be left, the run is partly undone, and undoing it again goes on."""
    run = _undoable(tx, run_id)
    found = remaining(tx, run_id)
    findings = _findings(tx, run_id, found)
    if found.left and not (found.steps or found.needless):
        return RunSummary(run_id=run_id, corpus=run.corpus, status=run.status, findings=findings)

    expired = history.expired_removals(tx, run_id)
    undoing = ManualRun(run.corpus, "undo", actor)
    undoing.apply(tx, (_dismissing_no_more_than_meant(step, run) for step in found.steps.values()))
    first = reversals.record(tx, run.corpus, undoing.run_id, run_id, [*found.steps], found.needless)
    reviews.follow_undo(tx, first, undoing.run_id)
    losses.reverse_run(tx, run_id)
    plans.discard(tx, run_id)

    expired -= history.expired_removals(tx, run_id)
    note = f"What had expired is given to agents again, with its date cleared ({expired:,} in all)."
    return undoing.summary(tx, *findings).but(notes=(note,) if expired > 0 else ())


def _undoable(tx: Transaction, run_id: str) -> RunRecord:
    run = runs.get(tx, run_id)
    if run.status is RunStatus.UNDONE:
        raise InputError(f"Run {run_id} has already been undone.")
    if run.status is RunStatus.PLANNED:
        raise InputError(f"Run {run_id} was a dry run, so there is nothing to undo.")
    if run.status is RunStatus.RUNNING and tx.home.is_locked(f"corpus-{run.corpus}"):
        raise InputError(f"Run {run_id} is still running. Undo it when it has ended.")
    if run.flow in SWITCHES:
        raise InputError(f"Run {run_id} only switched the corpus. Enable or disable it instead.")
    return run


def _findings(tx: Transaction, run_id: str, found: Reversal) -> tuple[str, ...]:
    last = history.last_changes(tx, {each.memory_id for each in found.left})
    later = {i: f" (see run {c.run_id})" for i, c in last.items() if c.run_id != run_id}
    return tuple(
        f"{each.memory_id} is left as it is: {each.cause}{later.get(each.memory_id, '')}."
        for each in found.left
    )


def _dismissing_no_more_than_meant(step: Step, run: RunRecord) -> Step:
    """An import or a rebuild may well be done again, properly. An undo had proposed nothing."""
    only_removes = all(change.after is None for change in step.changes)
    is_meant = run.flow not in ("import", REBUILD) and (run.flow != "undo" or only_removes)
    return step if is_meant else step.but(dismisses=())
