"""Judge: a batch's candidates meet their nearest stored memories, and become a plan."""

from collections.abc import Mapping, Sequence

import numpy as np

from memtend.pipeline.apply import hand_over
from memtend.pipeline.judge.patterns import recurring
from memtend.pipeline.judge.risks import risky_among
from memtend.pipeline.judge.verdicts import ask_for_verdicts, guard_context
from memtend.pipeline.runs import embedding
from memtend.pipeline.runs.drafting import versions
from memtend.pipeline.runs.run import Run
from memtend.rules.guards import GuardContext
from memtend.rules.holding import held
from memtend.rules.judging import judge_batches, repeats
from memtend.rules.judging.candidates import CandidateFilter, is_stored
from memtend.rules.judging.neighbours import MemoryVectors, links_to_earlier
from memtend.rules.planning import Planner
from memtend.schemas.batch import Batch, BatchId
from memtend.schemas.counts import Planned
from memtend.schemas.intake import ConversationStatus, TrackedConversation
from memtend.schemas.memory import SHORT_ID_DIGITS, Memory, RequestToForget
from memtend.schemas.summary import Candidates, Failure, Summary
from memtend.schemas.vectors import Vectors
from memtend.schemas.verdict import Link, Refusal, Ruling
from memtend.store.tables import batches, drafts, memories, vectors


def judge(run: Run, batch_id: BatchId) -> Planned:
    with run.store.read() as tx:
        batch = batches.get(tx, batch_id)
        wanted = versions(run, batch)
        summaries = drafts.load(tx, Summary, wanted).values()
        curated = drafts.load(tx, Candidates, wanted).values()
        removed = frozenset().union(*(t.removed for t in batch.transcripts.values()))
        context = guard_context(run, tx, removed)
    failures = {f.key: f.reason for f in (*summaries, *curated) if isinstance(f, Failure)}
    found = [each for each in curated if isinstance(each, Candidates)]

    allowed = _filter(run, context)
    admitted = [allowed.admit(batch.transcripts[each.key], each) for each in found]
    candidates = [memory for memories_, _ in admitted for memory in memories_]
    patterns = recurring(run, [batch.transcripts[each.key] for each in found], allowed)

    with run.store.read() as tx:
        ids = (i for memory in candidates for i in (memory.id, memory.id[:SHORT_ID_DIGITS]))
        stored = memories.by_id(tx, ids)
        suggested = memories.suggested(tx, run.corpus.name)
    unlearnt = [memory for memory in candidates if not is_stored(memory, stored)]
    newcomers = [*unlearnt, *suggested, *patterns.newcomers]
    statements = [memory for memory in newcomers if not isinstance(memory, RequestToForget)]
    risky = risky_among(run, _undecided(statements, patterns.repeats))
    stored |= risky.twins | patterns.learnt | {memory.id: memory for memory in suggested}

    settled = [*patterns.repeats, *risky.rulings]
    rulings, by_text, unanswered = _rule_on(run, batch, newcomers, settled, stored, context)
    for memory in newcomers:
        if memory.id in unanswered:
            keys = {c.conversation_key for c in memory.citations} & batch.transcripts.keys()
            failures.update((str(key), unanswered[memory.id]) for key in keys)
    answered = [memory for memory in newcomers if memory.id not in unanswered]
    with run.store.read() as tx:
        history = memories.chained(tx, run.corpus.name, {memory.subject for memory in answered})
    steps, without_effect = Planner(history | stored, answered, context).decide(rulings)

    plan = run.plan().but(
        steps=tuple(held(steps, risky.by_id)),
        rulings=(*(r for _, refused in admitted for r in refused), *without_effect),
        progress=tuple(_progress(each, failures.get(each.key)) for each in batch.conversations),
        summaries=tuple(s for s in summaries if s.key not in failures),
        sightings=patterns.sightings,
    )
    with run.store.write(published=False) as tx:
        return hand_over(tx, batch_id, plan, by_text)


def _rule_on(
    run: Run,
    batch: Batch,
    newcomers: Sequence[Memory],
    settled: Sequence[Ruling],
    stored: dict[str, Memory],
    context: GuardContext,
) -> tuple[list[Ruling], dict[str, Vectors], dict[str, str]]:
    """Code settles exact repeats and loners; the engine gets the rest. Adds to `stored`."""
    requests = [memory for memory in newcomers if isinstance(memory, RequestToForget)]
    statements = [memory for memory in newcomers if not isinstance(memory, RequestToForget)]
    rulings = [*settled, *repeats.among(_undecided(statements, settled))]
    # Requests come last, so that each meets every statement.
    open_cases = [*_undecided(statements, rulings), *requests]
    if not open_cases:
        return rulings, {}, {}

    by_text = embedding.vectors_of(
        [memory.text for memory in open_cases], run.policy.embedding.model, run.resources.workers
    )
    links = _links(run, open_cases, by_text)
    known = {memory.id: memory for memory in open_cases}
    with run.store.read() as tx:
        stored |= memories.by_id(tx, {link.other_id for link in links} - known.keys())
    known = stored | known
    nameable = known.keys() - {request.id for request in requests}
    links = [link for link in links if link.other_id in nameable]
    rulings += repeats.without_the_engine(open_cases, links, known)

    contested = _undecided(open_cases, rulings)
    new = {memory.id for memory in newcomers}
    packed = judge_batches.pack(contested, links, known, run.policy.consolidation.batch_size)
    verdicts = ask_for_verdicts(
        run, batch, [d.but(new=frozenset(new.intersection(d.shown))) for d in packed], context
    )

    unanswered = verdicts.unanswered
    for verdict in (ruling.verdict for ruling in rulings):
        if verdict.other_id in unanswered:
            unanswered[str(verdict.memory_id)] = unanswered[verdict.other_id]
    rulings = [
        ruling.but(refusal=Refusal.STALE) if ruling.verdict.other_id in unanswered else ruling
        for ruling in (*rulings, *verdicts.rulings)
    ]
    return rulings, by_text, unanswered


def _undecided(newcomers: Sequence[Memory], rulings: Sequence[Ruling]) -> list[Memory]:
    decided = {ruling.verdict.memory_id for ruling in rulings}
    return [memory for memory in newcomers if memory.id not in decided]


def _links(run: Run, newcomers: Sequence[Memory], by_text: Mapping[str, Vectors]) -> list[Link]:
    model = run.policy.embedding.model
    subjects = [memory.subject for memory in newcomers]
    workers = run.resources.workers
    embedding.embed_subjects(run.store, run.corpus.name, model, set(subjects), workers)
    with run.store.read() as tx:
        before = vectors.load(tx, run.corpus.name, model, set(subjects))
    points = before.followed_by(
        MemoryVectors(
            [memory.id for memory in newcomers],
            subjects,
            [memory.project for memory in newcomers],
            np.stack([by_text[memory.text] for memory in newcomers]),
        )
    )
    rows = range(len(before.ids), len(points.ids))
    return links_to_earlier(points, rows, run.policy.consolidation)


def _filter(run: Run, context: GuardContext) -> CandidateFilter:
    return CandidateFilter(
        corpus=run.corpus.name,
        privacy=run.corpus.privacy,
        learning=run.policy.learning,
        now=run.began_at,
        dismissed=context.dismissed,
        id_of=run.home.memory_id,
    )


def _progress(tracked: TrackedConversation, failure: str | None) -> TrackedConversation:
    if failure:
        return tracked.but(status=ConversationStatus.FAILED, reason=failure)
    return tracked.but(
        status=ConversationStatus.CURATED,
        reason="every message has been read",
        watermark=len(tracked.chain),
    )
