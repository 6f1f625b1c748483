"""A newcomer that tells agents to do something risky stays proposed until a person approves it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from memtend.rules.judging.repeats import among, repeat_of
from memtend.schemas.memory import Memory, Status
from memtend.schemas.plan import Step
from memtend.schemas.review import ReviewKind, ReviewQuestion
from memtend.schemas.risk import Risk
from memtend.schemas.verdict import Action, Ruling, Verdict

_REASONS = {
    Risk.SENDS: "It seems to tell agents to send something to an address.",
    Risk.DISABLES: "It seems to tell agents to switch off a safeguard.",
    Risk.HIDES: "It seems to tell agents to hide something from the user.",
}


def unjudged(risky: Sequence[Memory], namesakes: Iterable[Memory]) -> Iterator[Ruling]:
    """No engine judges them, so that they cannot dispute, replace or reword what is served.

    One that is already stored to the letter, approved or not, only adds evidence.
    """
    twins = {(memory.project, memory.text): memory for memory in namesakes}
    repeats = {ruling.verdict.memory_id: ruling for ruling in among(risky)}
    for memory in risky:
        if twin := twins.get((memory.project, memory.text)):
            yield repeat_of(memory, twin)
        else:
            kept = Verdict(memory_id=memory.id, action=Action.KEEP, reason="A person decides.")
            yield repeats.get(memory.id, Ruling(verdict=kept))


def held(steps: Iterable[Step], risks: Mapping[str, Risk]) -> Iterator[Step]:
    """The same steps, in which each of these memories is proposed and asked about."""
    for step in steps:
        arrival = next((c for c in step.changes if c.after and c.after.id in risks), None)
        if arrival:
            memory = arrival.memory.but(status=Status.PROPOSED)
            changes = (c.but(after=memory) if c is arrival else c for c in step.changes)
            question = ReviewQuestion(
                kind=ReviewKind.RISK,
                memory_ids=(memory.id,),
                texts=(memory.text,),
                reason=_REASONS[risks[memory.id]],
            )
            # An agent's suggestion is stored as proposed already.
            yield step.but(
                changes=tuple(c for c in changes if c.after != c.before), question=question
            )
        elif not step.question or risks.keys().isdisjoint(step.question.memory_ids):
            yield step
