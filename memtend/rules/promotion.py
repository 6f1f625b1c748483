"""Proposing for every project what several projects already hold."""

from collections.abc import Iterable, Iterator, Mapping

from memtend.rules import marks
from memtend.rules.guards import GuardContext, unsound
from memtend.rules.merging import joined
from memtend.schemas.memory import MAX_TAGS, Memory, Scope, Status
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import ReviewKind, ReviewQuestion
from memtend.schemas.verdict import Action, Promotion, Refusal, Ruling, Verdict


def promotion_steps(
    proposed: Iterable[tuple[Promotion, Mapping[str, Memory]]], context: GuardContext
) -> Iterator[Step]:
    """One step for each promotion, which may only cite the memories that it comes with."""
    taken: set[str] = set()
    for promotion, shown in proposed:
        verdict = Verdict(
            memory_id=None, action=Action.PROMOTE, reason=promotion.reason, basis=promotion.basis
        )
        if refusal := _refusal(promotion, shown, taken, context):
            yield Step(rulings=(Ruling(verdict=verdict, refusal=refusal),))
            continue
        sources = [shown[memory_id] for memory_id in dict.fromkeys(promotion.memory_ids)]
        taken.update(promotion.memory_ids)
        memory = _generalised(promotion, sources, context)
        why = {"reason": promotion.reason, "basis": promotion.basis}
        yield Step(
            changes=(Change(operation=Operation.CREATE, after=memory, **why),),
            question=ReviewQuestion(
                kind=ReviewKind.PROMOTION, memory_ids=(memory.id,), texts=(memory.text,), **why
            ),
            rulings=(Ruling(verdict=verdict.but(memory_id=memory.id)),),
            dismisses=tuple(marks.promoting(source.id) for source in sources),
        )


def _refusal(
    promotion: Promotion, shown: Mapping[str, Memory], taken: set[str], context: GuardContext
) -> Refusal | None:
    if not shown.keys() >= set(promotion.memory_ids):
        return Refusal.UNKNOWN_ID
    sources = [shown[memory_id] for memory_id in promotion.memory_ids]
    if len({source.subject for source in sources}) > 1:
        return Refusal.OTHER_SUBJECT
    projects = {source.project for source in sources} - {None}
    if len(projects) < context.policy.consolidation.promotion_projects:
        return Refusal.TOO_FEW_PROJECTS
    if any(s.id in taken or marks.promoting(s.id) in context.dismissed for s in sources):
        return Refusal.DISMISSED
    return unsound(promotion.text, sources, context)


def _generalised(promotion: Promotion, sources: list[Memory], context: GuardContext) -> Memory:
    tags = [*promotion.tech, *(tag for source in sources for tag in source.tech)]
    return Memory(
        corpus=sources[0].corpus,
        subject=sources[0].subject,
        text=promotion.text,
        kind=sources[0].kind,
        scope=Scope.TECH,
        tech=tuple(dict.fromkeys(tags))[:MAX_TAGS],
        status=Status.PROPOSED,
        created_at=min(source.created_at for source in sources),
        renewed_at=context.now,
        citations=joined(citation for source in sources for citation in source.citations),
        derived_from=tuple(source.id for source in sources),
    )
