"""Putting dockets before the engine, for learning and for consolidation alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memtend.rules.guards import Circumstances
from memtend.rules.roll_call import roll_call
from memtend.schemas.memory import Memory
from memtend.schemas.review import ReviewKind
from memtend.schemas.summary import Failure
from memtend.schemas.verdict import Docket, Judgement, Promotion, Ruling
from memtend.stages.consulting import Exposure, consult
from memtend.stages.run import Run
from memtend.warehouse import reviews
from memtend.warehouse.store import Transaction


@dataclass
class Hearing:
    rulings: list[Ruling] = field(default_factory=list)
    promotions: list[tuple[Promotion, Mapping[str, Memory]]] = field(default_factory=list)
    # The memories that got no verdict because the model failed on their docket, with the reason.
    unheard: dict[str, str] = field(default_factory=dict)


def circumstances(
    run: Run, tx: Transaction, removed: frozenset[str] = frozenset()
) -> Circumstances:
    name = run.corpus.name
    return Circumstances(
        policy=run.policy,
        now=tx.now,
        is_private=lambda text: run.redactor.text(text, removed) != text,
        dismissed=reviews.Dismissed(tx, name),
        disputed=frozenset(reviews.open_by_memory(tx, name, ReviewKind.CONFLICT)),
        nominated=reviews.open_by_memory(tx, name, ReviewKind.CORE),
    )


def hear(run: Run, dockets: Sequence[Docket], facts: Circumstances) -> Hearing:
    dockets = [
        d.but(disputed=frozenset(i for i in d.shown if i in facts.disputed)) for d in dockets
    ]
    exposures = {docket.key: Exposure(_lineage(docket)) for docket in dockets}
    hearing = Hearing()
    for docket, result in zip(
        dockets, consult(run, run.engine.judge, dockets, exposures), strict=True
    ):
        if isinstance(result, Failure):
            hearing.unheard |= {memory.id: result.reason for memory in docket.memories}
            continue
        judgement = _gated(run, result) if run.policy.model.name else result
        hearing.rulings += roll_call(docket, judgement)
        hearing.promotions += [(promotion, docket.shown) for promotion in judgement.promotions]
    return hearing


def _lineage(docket: Docket) -> set[str]:
    worded = [c for memory in docket.shown.values() for c in memory.citations if c.worded]
    traces = (trace for c in worded for trace in (c.conversation_key, c.subject_hash) if trace)
    return {*docket.shown, *traces}


def _gated(run: Run, judgement: Judgement) -> Judgement:
    """Reasons are redacted here. A rewritten text that needs it is refused by the guards."""
    redact = run.redactor.text
    return judgement.but(
        verdicts=tuple(
            verdict.but(
                reason=redact(verdict.reason),
                project=verdict.project
                and run.policy.learning.project_named(redact(verdict.project)),
            )
            for verdict in judgement.verdicts
        ),
        promotions=tuple(p.but(reason=redact(p.reason)) for p in judgement.promotions),
    )
