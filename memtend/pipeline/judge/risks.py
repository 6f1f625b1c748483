"""Finding the newcomers that must wait for a person, in a shared corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from memtend.models.heads.risks import risks_in
from memtend.pipeline.runs.run import Run
from memtend.rules.holding import unjudged
from memtend.schemas.memory import Memory
from memtend.schemas.policy import Privacy
from memtend.schemas.risk import Risk
from memtend.schemas.verdict import Ruling
from memtend.store.tables import memories


@dataclass(frozen=True)
class Risky:
    by_id: dict[str, Risk]
    rulings: list[Ruling]
    # The stored memories that some of them repeat.
    twins: dict[str, Memory]


def risky_among(run: Run, newcomers: Sequence[Memory]) -> Risky:
    risks = risks_of(run, (memory.text for memory in newcomers))
    found = [memory for memory in newcomers if memory.text in risks]
    if not found:
        return Risky({}, [], {})
    by_id = {memory.id: risks[memory.text] for memory in found}
    with run.store.read() as tx:
        namesakes = memories.namesakes(tx, run.corpus.name, found)
    twins = {memory.id: memory for memory in namesakes if memory.id not in by_id}
    return Risky(by_id, list(unjudged(found, twins.values())), twins)


def risks_of(run: Run, texts: Iterable[str]) -> dict[str, Risk]:
    """In a personal corpus, a memory reaches only the person who said it."""
    return risks_in(texts) if run.corpus.privacy is Privacy.SHARED else {}
