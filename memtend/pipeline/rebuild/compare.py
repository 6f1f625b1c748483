"""Compare: from the corpus as it was learnt again to the plans that lead there."""

from collections.abc import Collection
from functools import partial

from memtend.pipeline.apply import hand_over
from memtend.pipeline.forget import due_to_go
from memtend.pipeline.rebuild.unlearn import decisions_in
from memtend.pipeline.runs.embedding import vectors_of
from memtend.pipeline.runs.run import Run
from memtend.rules.rebuilding.differences import Differences
from memtend.rules.rebuilding.pairing import counterparts
from memtend.rules.rebuilding.staying import with_their_chains
from memtend.schemas.counts import Compared
from memtend.schemas.plan import Step
from memtend.schemas.rebuild import Unread
from memtend.schemas.run import RunStatus
from memtend.store.tables import audit, batches, memories, rebuilds, tombstones

# Each plan is stored as one value, and checked as one table.
_STEPS_A_PLAN = 5000


def compare(run: Run) -> Compared:
    """The scratch copy then starts over, so that the plans go the way of any dry run's."""
    name, steps = run.corpus.name, list[Step]()
    with run.store.read() as tx:
        epoch, unfinished = tombstones.epoch(tx, name), rebuilds.unfinished(tx, name)
    if run.report.status is RunStatus.STOPPED:
        run.report.note("No plan was made. Rebuild again: no reply is paid for twice.")
    else:
        steps = _steps(run, {key for key, _, _ in unfinished})
        run.report.note_unread(Unread(id=i, reason=reason) for _, i, reason in unfinished)
        with run.real_store.write() as tx:
            rebuilds.drop_waiting(tx, name)

    run.store.start_over()
    plans = []
    with run.store.write(published=False) as tx:
        tombstones.require_epoch(tx, name, epoch)
        for start in range(0, len(steps), _STEPS_A_PLAN):
            plan = run.plan().but(steps=tuple(steps[start : start + _STEPS_A_PLAN]))
            plans.append(hand_over(tx, batches.begin(tx, run.id, name).id, plan, {}))
    return Compared(changes=sum(plan.changes for plan in plans), plans=tuple(plans))


def _steps(run: Run, unfinished: Collection[str | None]) -> list[Step]:
    forgotten = due_to_go(run)
    with run.store.read() as tx:
        first = {entry.memory_id: entry.before for entry in reversed(audit.of_run(tx, run.id))}
        questions = rebuilds.open_questions(tx, run.id)
        new = memories.by_id(tx, {*first, *(i for q in questions for i in q.memory_ids)})
        decisions = decisions_in(tx, run.corpus.name)
    old = {i: before for i in {**first, **new} if (before := first.get(i, new.get(i)))}
    unproven = {
        memory.id
        for memory in old.values()
        if any(citation.conversation_key in unfinished for citation in memory.citations)
    }
    fixed = with_their_chains(unproven, old.values()) & old.keys()
    fixed.update(memory.id for memory in old.values() if decisions.are_about(memory))
    embed = partial(vectors_of, model=run.policy.embedding.model, workers=run.resources.workers)
    return Differences(old, new, counterparts(old, new, embed), fixed, forgotten).steps(questions)
