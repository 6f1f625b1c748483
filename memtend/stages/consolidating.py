"""Consolidation: stored memories that are new or changed are judged with their neighbours."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from memtend.rules import dockets
from memtend.rules.neighbours import links_to_any
from memtend.rules.planning import Planner
from memtend.rules.promotion import promotion_steps
from memtend.schemas.run import Pass, RunStatus
from memtend.schemas.verdict import Refusal
from memtend.stages import embedding
from memtend.stages.applying import Proposal, blocked_by_held_plan
from memtend.stages.judging import circumstances, hear
from memtend.stages.run import Progress, Run
from memtend.warehouse import memories, tombstones, vectors

# Large, so that the loss guard weighs an ordinary pass whole, but bounded, so a plan fits memory.
_MEMORIES_A_PLAN = 5000


def due_rounds(run: Run, *, revisit: bool = False) -> Iterator[list[str]]:
    """The longest unreviewed ride along with the changed, and go alone only on `revisit`."""
    if blocked_by_held_plan(run, [Pass.CONSOLIDATE]):
        return
    rule, name = run.policy.consolidation, run.corpus.name
    tried: set[str] = set()
    while run.status is not RunStatus.HELD:
        with run.store.read() as tx:
            run.begin_batch(tx)
            waiting = [i for i in memories.unjudged(tx, name) if i not in tried]
            run.progress = Progress(len(tried), len(tried) + len(waiting))
            due = waiting[:_MEMORIES_A_PLAN]
            if (due or revisit) and not tried:
                long_ago = tx.now - timedelta(days=rule.revisit_days)
                due += memories.judged_before(tx, name, long_ago, rule.batch_size)
        if not due:
            return
        epoch = run.epoch
        yield due
        with run.store.read() as tx:
            # A round that an erasure overtook comes again.
            if tombstones.epoch(tx, name) == epoch:
                tried.update(due)


def judge(run: Run, due: Sequence[str]) -> Proposal:
    name, model, rule = run.corpus.name, run.policy.embedding.model, run.policy.consolidation
    embedding.catch_up(run.store, name, model, run.workers)
    with run.store.read() as tx:
        subjects = {memory.subject for memory in memories.by_id(tx, due).values()}
        points = vectors.load(tx, name, model, subjects)
    rows = {memory_id: row for row, memory_id in enumerate(points.ids)}
    links = links_to_any(points, [rows[i] for i in due if i in rows], rule)

    # Neighbours are judged too, as it may be the older one that should be merged away.
    ids = list(dict.fromkeys([*due, *(link.other_id for link in links)]))
    with run.store.read() as tx:
        stored = memories.by_id(tx, ids)
        facts = circumstances(run, tx)
    links = [link for link in links if link.memory_id in stored and link.other_id in stored]
    judged = [stored[memory_id] for memory_id in ids if memory_id in stored]
    hearing = hear(run, dockets.pack(judged, links, stored, rule.batch_size), facts)
    missing = (r for r in hearing.rulings if r.refusal is Refusal.MISSING_VERDICT)
    unanswered = {*hearing.unheard, *(ruling.verdict.memory_id for ruling in missing)}
    if unanswered:
        run.findings.append(
            "The model gave no usable verdicts on some memories. The next pass asks again."
        )

    steps, without_effect = Planner(stored, (), facts).decide(hearing.rulings)
    reviewed = [i for i in due if i not in unanswered]
    reworded = [change.memory.id for step in steps for change in step.changes]
    plan = run.plan().but(
        steps=(*steps, *promotion_steps(hearing.promotions, facts)),
        rulings=tuple(without_effect),
        judged=tuple(dict.fromkeys(reviewed + reworded)),
    )
    return Proposal(plan)
