"""Asking the engine for verdicts, for learning and for consolidation alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memtend.pipeline.judge.risks import risks_of
from memtend.pipeline.runs.engine_calls import call_engine
from memtend.pipeline.runs.run import Run
from memtend.pipeline.runs.seen import SeenByModel
from memtend.privacy.metadata import redacted_label, redacted_tags
from memtend.rules.guards import GuardContext
from memtend.rules.judging.verdict_matching import match_verdicts
from memtend.schemas.batch import Batch
from memtend.schemas.memory import Memory
from memtend.schemas.review import ReviewKind
from memtend.schemas.verdict import JudgeBatch, Judgement, Promotion, Ruling
from memtend.store.database import Transaction
from memtend.store.tables import reviews


@dataclass
class Verdicts:
    rulings: list[Ruling] = field(default_factory=list)
    promotions: list[tuple[Promotion, Mapping[str, Memory]]] = field(default_factory=list)
    # The memories that got no verdict because the model failed on their batch, with the reason.
    unanswered: dict[str, str] = field(default_factory=dict)


def guard_context(run: Run, tx: Transaction, removed: frozenset[str] = frozenset()) -> GuardContext:
    name = run.corpus.name
    return GuardContext(
        policy=run.policy,
        now=tx.now,
        is_private=lambda text: run.redactor.is_private(text, removed),
        is_risky=lambda text: bool(risks_of(run, [text])),
        follows_changes=run.corpus.follows_changes(run.policy),
        id_of=run.home.memory_id,
        dismissed=reviews.Dismissed(tx, name),
        disputed=frozenset(reviews.open_by_memory(tx, name, ReviewKind.CONFLICT)),
        nominated=reviews.open_by_memory(tx, name, ReviewKind.CORE),
    )


def ask_for_verdicts(
    run: Run, batch: Batch, packed: Sequence[JudgeBatch], context: GuardContext
) -> Verdicts:
    packed = [
        each.but(disputed=frozenset(i for i in each.shown if i in context.disputed))
        for each in packed
    ]
    seen = {each.key: SeenByModel(_lineage(each)) for each in packed}
    results = call_engine(run, batch, run.engine.judge, packed, seen)
    verdicts = Verdicts()
    for asked, result in zip(packed, results, strict=True):
        judgement = _redacted(run, result) if run.policy.model.name else result
        verdicts.unanswered |= result.unanswered
        verdicts.rulings += match_verdicts(asked, judgement)
        verdicts.promotions += [(promotion, asked.shown) for promotion in judgement.promotions]
    return verdicts


def _lineage(batch: JudgeBatch) -> set[str]:
    worded = [c for memory in batch.shown.values() for c in memory.citations if c.worded]
    traces = (trace for c in worded for trace in (c.conversation_key, c.subject_hash) if trace)
    return {*batch.shown, *traces}


def _redacted(run: Run, judgement: Judgement) -> Judgement:
    """Reasons are redacted here. A rewritten text that needs it is refused by the guards."""
    redact = run.redactor.text
    return judgement.but(
        verdicts=tuple(
            verdict.but(
                reason=redact(verdict.reason),
                project=verdict.project
                and run.policy.learning.project_named(
                    redacted_label(verdict.project, run.redactor)
                ),
            )
            for verdict in judgement.verdicts
        ),
        promotions=tuple(
            p.but(reason=redact(p.reason), tech=redacted_tags(p.tech, run.redactor))
            for p in judgement.promotions
        ),
    )
