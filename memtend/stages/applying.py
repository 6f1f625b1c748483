"""Apply, as a run does it: to the store, or for a dry run to its scratch copy."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from memtend.engines.embedding import Vectors
from memtend.schemas.plan import Outcome, Plan, PlanStatus
from memtend.schemas.run import Pass, RunStatus
from memtend.stages.run import Run
from memtend.warehouse import losses, plans, tombstones, vectors
from memtend.warehouse.apply import apply as apply_plan


@dataclass(frozen=True)
class Proposal:
    """A plan, with the vectors that were computed on the way to it."""

    plan: Plan
    vectors: Mapping[str, Vectors] = field(default_factory=dict)


def apply(run: Run, proposal: Proposal) -> Outcome:
    name, guard = run.corpus.name, run.policy.loss_guard
    with run.store.write() as tx:
        tombstones.require_epoch(tx, name, run.epoch)
        objection = None
        if run.is_dry and not run.approved:
            _, objection = losses.weigh(tx, proposal.plan, guard)
        outcome = apply_plan(tx, proposal.plan, guard, approved=run.approved or bool(objection))
        vectors.save(tx, name, run.policy.embedding.model, proposal.vectors)

    if run.is_dry:
        with run.real_store.write() as tx:
            tombstones.require_epoch(tx, name, run.epoch)
            plans.save(tx, outcome.plan, PlanStatus.SAVED)
    if objection:
        run.findings.append(f"The loss guard would hold this: {objection}.")
    if outcome.held_because:
        run.status = RunStatus.HELD
        run.findings.append(f"A plan is held: {outcome.held_because}. {_way_out(run.id)}")
    return outcome


def blocked_by_held_plan(run: Run, flows: Collection[Pass]) -> bool:
    """A held plan is settled before another of its kind is made. Approval replaces it."""
    with run.store.write(published=run.approved) as tx:
        held = plans.held_run(tx, run.corpus.name, flows)
        if held and run.approved:
            plans.discard(tx, held)
    if not held or run.approved or run.is_dry:
        return False
    run.findings.append(f"The plan of run {held} is still held. {_way_out(held)}")
    return True


def _way_out(run_id: str) -> str:
    return f"See it with `memtend review list`, and apply it with `memtend apply {run_id}`."
