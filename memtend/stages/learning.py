"""Judge: a batch's candidates meet their nearest stored memories, and become a plan."""

from collections.abc import Mapping, Sequence

import numpy as np

from memtend.engines.embedding import Vectors
from memtend.rules import dockets, repeats
from memtend.rules.candidates import Screen
from memtend.rules.guards import Circumstances
from memtend.rules.neighbours import Points, links_to_earlier
from memtend.rules.planning import Planner
from memtend.schemas.intake import ConversationStatus, Tracked
from memtend.schemas.memory import Memory
from memtend.schemas.summary import Harvest, Summary
from memtend.schemas.verdict import Link, Refusal, Ruling
from memtend.stages import embedding
from memtend.stages.applying import Proposal
from memtend.stages.extract import Batch
from memtend.stages.judging import circumstances, hear
from memtend.stages.recurring import recurring
from memtend.stages.run import Run
from memtend.warehouse import memories, vectors


def judge(
    run: Run, batch: Batch, summaries: Sequence[Summary], harvests: Sequence[Harvest]
) -> Proposal:
    removed = frozenset().union(*(t.removed for t in batch.transcripts.values()))
    with run.store.read() as tx:
        facts = circumstances(run, tx, removed)
    screen = _screen(run, facts)
    admitted = [screen.admit(batch.transcripts[h.key], h.candidates) for h in harvests]
    candidates = [memory for memories_, _ in admitted for memory in memories_]
    patterns = recurring(run, [batch.transcripts[h.key] for h in harvests], screen)

    with run.store.read() as tx:
        stored = memories.by_id(tx, [memory.id for memory in candidates])
        suggested = memories.suggested(tx, run.corpus.name)
    unlearnt = [memory for memory in candidates if memory.id not in stored]
    newcomers = [*unlearnt, *suggested, *patterns.newcomers]
    stored |= patterns.learnt | {memory.id: memory for memory in suggested}

    rulings, by_text, unheard = _rule_on(run, newcomers, patterns.repeats, stored, facts)
    for memory in newcomers:
        if memory.id in unheard:
            keys = {c.conversation_key for c in memory.citations} & batch.transcripts.keys()
            batch.failures.update((str(key), unheard[memory.id]) for key in keys)
    heard = [memory for memory in newcomers if memory.id not in unheard]
    steps, without_effect = Planner(stored, heard, facts).decide(rulings)

    plan = run.plan().but(
        steps=tuple(steps),
        rulings=(*(r for _, refused in admitted for r in refused), *without_effect),
        progress=tuple(_progress(tracked, batch) for tracked in batch.tracked),
        summaries=tuple(s for s in summaries if s.key not in batch.failures),
        sightings=patterns.sightings,
    )
    return Proposal(plan, by_text)


def _rule_on(
    run: Run,
    newcomers: Sequence[Memory],
    settled: Sequence[Ruling],
    stored: dict[str, Memory],
    facts: Circumstances,
) -> tuple[list[Ruling], dict[str, Vectors], dict[str, str]]:
    """Code settles exact repeats and loners; the engine gets the rest. Adds to `stored`."""
    rulings = [*settled, *repeats.among(_undecided(newcomers, settled))]
    open_cases = _undecided(newcomers, rulings)
    if not open_cases:
        return rulings, {}, {}

    by_text = embedding.vectors_of(
        [memory.text for memory in open_cases], run.policy.embedding.model, run.workers
    )
    links = _links(run, open_cases, by_text)
    known = {memory.id: memory for memory in open_cases}
    with run.store.read() as tx:
        stored |= memories.by_id(tx, {link.other_id for link in links} - known.keys())
    known = stored | known
    links = [link for link in links if link.other_id in known]
    rulings += repeats.without_the_engine(open_cases, links, known)

    contested = _undecided(open_cases, rulings)
    new = {memory.id for memory in newcomers}
    packed = dockets.pack(contested, links, known, run.policy.consolidation.batch_size)
    hearing = hear(run, [d.but(new=frozenset(new.intersection(d.shown))) for d in packed], facts)

    unheard = hearing.unheard
    for verdict in (ruling.verdict for ruling in rulings):
        if verdict.other_id in unheard:
            unheard[str(verdict.memory_id)] = unheard[verdict.other_id]
    rulings = [
        ruling.but(refusal=Refusal.STALE) if ruling.verdict.other_id in unheard else ruling
        for ruling in (*rulings, *hearing.rulings)
    ]
    return rulings, by_text, unheard


def _undecided(newcomers: Sequence[Memory], rulings: Sequence[Ruling]) -> list[Memory]:
    decided = {ruling.verdict.memory_id for ruling in rulings}
    return [memory for memory in newcomers if memory.id not in decided]


def _links(run: Run, newcomers: Sequence[Memory], by_text: Mapping[str, Vectors]) -> list[Link]:
    model = run.policy.embedding.model
    embedding.catch_up(run.store, run.corpus.name, model, run.workers)
    subjects = [memory.subject for memory in newcomers]
    with run.store.read() as tx:
        before = vectors.load(tx, run.corpus.name, model, set(subjects))
    points = before.followed_by(
        Points(
            [memory.id for memory in newcomers],
            subjects,
            [memory.project for memory in newcomers],
            np.stack([by_text[memory.text] for memory in newcomers]),
        )
    )
    rows = range(len(before.ids), len(points.ids))
    return links_to_earlier(points, rows, run.policy.consolidation)


def _screen(run: Run, facts: Circumstances) -> Screen:
    return Screen(
        corpus=run.corpus.name,
        privacy=run.corpus.privacy,
        learning=run.policy.learning,
        now=facts.now,
        dismissed=facts.dismissed,
        is_private=lambda text, removed: run.redactor.text(text, removed) != text,
        id_of=run.home.memory_id,
    )


def _progress(tracked: Tracked, batch: Batch) -> Tracked:
    if reason := batch.failures.get(tracked.key):
        return tracked.but(status=ConversationStatus.FAILED, reason=reason)
    return tracked.but(
        status=ConversationStatus.CURATED,
        reason="every message has been read",
        watermark=len(tracked.chain),
    )
