"""Apply, as a run does it: to the store, or for a dry run to its scratch copy."""

from collections.abc import Collection, Mapping

from memtend.pipeline import indexing
from memtend.pipeline.runs.run import Run
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import Applied, Planned
from memtend.schemas.plan import Plan, PlanStatus
from memtend.schemas.run import Pass, RunStatus
from memtend.schemas.vectors import Vectors
from memtend.store.apply import apply as apply_plan
from memtend.store.database import Transaction
from memtend.store.tables import batches, losses, plans, tombstones, vectors


def hand_over(
    tx: Transaction, batch_id: BatchId, plan: Plan, by_text: Mapping[str, Vectors]
) -> Planned:
    """Leave a batch's plan in the store, for check and apply."""
    # A wording that was refused may be private, and nothing reads it again.
    rulings = tuple(r.but(verdict=r.verdict.but(text=None)) for r in plan.rulings)
    batches.save_plan(tx, batch_id, plan.but(rulings=rulings), by_text)
    return Planned(
        run=batch_id.run,
        number=batch_id.number,
        changes=len(plan.changes),
        questions=sum(bool(step.question) for step in plan.steps),
        refused=sum(bool(ruling.refusal) for ruling in rulings),
    )


def apply(run: Run, batch_id: BatchId) -> Applied:
    name, guard = run.corpus.name, run.policy.loss_guard
    with run.store.write() as tx:
        batch, plan = batches.get(tx, batch_id), batches.plan_of(tx, batch_id)
        objection = None
        if run.is_dry and not run.approved:
            _, objection = losses.weigh(tx, plan, guard)
        outcome = apply_plan(tx, plan, guard, approved=run.approved or bool(objection))
        changed = {change.memory.id for change in outcome.plan.changes}
        model = run.policy.embedding.model
        vectors.save(tx, name, model, changed, batches.vectors_of(tx, batch_id))
        batches.mark_applied(tx, batch_id)

    if not run.is_dry:
        indexing.catch_up(run.store, name)
    # Of a rebuild, only the difference that it makes in the end is saved.
    elif not (run.is_rebuild and batch.conversations):
        with run.real_store.write() as tx:
            tombstones.require_epoch(tx, name, batch.epoch)
            plans.save(tx, outcome.plan, PlanStatus.SAVED)
    if objection:
        run.report.note(f"The loss guard would hold this: {objection}.")
    if held := outcome.held_because:
        run.report.end_as(RunStatus.HELD, f"A plan is held: {held}. {_way_out(run.id)}")
    changes = len(outcome.plan.changes)
    return Applied(
        **dict(batch.id),
        changes=0 if held else changes,
        stale=sum(bool(step.refusal) for step in outcome.plan.steps),
        held=changes if held else 0,
    )


def blocked_by_held_plan(run: Run, flows: Collection[Pass]) -> bool:
    """A held plan is settled before another of its kind is made. Approval replaces it."""
    with run.store.write(published=run.approved) as tx:
        held = plans.held_run(tx, run.corpus.name, flows)
        if held and run.approved:
            plans.discard(tx, held)
    if not held or run.approved or run.is_dry:
        return False
    run.report.note(f"The plan of run {held} is still held. {_way_out(held)}")
    return True


def _way_out(run_id: str) -> str:
    return f"See it with `memtend review list`, and apply it with `memtend apply {run_id}`."
