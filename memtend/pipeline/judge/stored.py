"""Judging for consolidation: stored memories that are new or changed meet their neighbours."""

from memtend.pipeline.apply import hand_over
from memtend.pipeline.judge.verdicts import ask_for_verdicts, guard_context
from memtend.pipeline.runs import embedding
from memtend.pipeline.runs.run import Run
from memtend.rules.judging import judge_batches
from memtend.rules.judging.neighbours import links_to_any
from memtend.rules.planning import Planner
from memtend.rules.promotion import promotion_steps
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import Planned
from memtend.store.tables import batches, memories, vectors


def judge_stored(run: Run, batch_id: BatchId) -> Planned:
    name, model, rule = run.corpus.name, run.policy.embedding.model, run.policy.consolidation
    with run.store.read() as tx:
        batch = batches.get(tx, batch_id)
        due = batch.memory_ids
        subjects = {memory.subject for memory in memories.by_id(tx, due).values()}
    embedding.embed_subjects(run.store, name, model, subjects, run.resources.workers)
    with run.store.read() as tx:
        points = vectors.load(tx, name, model, subjects, ended_too=False)
    rows = {memory_id: row for row, memory_id in enumerate(points.ids)}
    links = links_to_any(points, [rows[i] for i in due if i in rows], rule)

    # Neighbours are judged too, as it may be the older one that should be merged away.
    ids = list(dict.fromkeys([*due, *(link.other_id for link in links)]))
    with run.store.read() as tx:
        stored = memories.by_id(tx, ids)
        history = memories.chained(tx, name, subjects)
        context = guard_context(run, tx)
    links = [link for link in links if link.memory_id in stored and link.other_id in stored]
    judged = [stored[memory_id] for memory_id in ids if memory_id in stored]
    verdicts = ask_for_verdicts(
        run, batch, judge_batches.pack(judged, links, stored, rule.batch_size), context
    )
    unanswered = verdicts.unanswered
    if unanswered:
        run.report.note(
            "The model gave no usable verdicts on some memories. The next pass asks again."
        )

    steps, without_effect = Planner(history | stored, (), context).decide(verdicts.rulings)
    reviewed = [i for i in due if i not in unanswered]
    reworded = [change.memory.id for step in steps for change in step.changes]
    plan = run.plan().but(
        steps=(*steps, *promotion_steps(verdicts.promotions, context)),
        rulings=tuple(without_effect),
        judged=tuple(dict.fromkeys(reviewed + reworded)),
    )
    with run.store.write(published=False) as tx:
        return hand_over(tx, batch_id, plan, {})
