"""Verdicts on newcomers that need no engine: exact repeats, and those with no neighbour."""

from collections.abc import Iterator, Mapping, Sequence

from memtend.rules.merging import wording
from memtend.schemas.memory import Memory
from memtend.schemas.verdict import Action, Link, Ruling, Verdict


def repeat_of(newcomer: Memory, original: Memory) -> Ruling:
    verdict = Verdict(
        memory_id=newcomer.id,
        action=Action.MERGE,
        other_id=original.id,
        reason="The same was said again.",
    )
    return Ruling(verdict=verdict)


def among(newcomers: Sequence[Memory]) -> Iterator[Ruling]:
    firsts: dict[tuple[str | None, str | None, str], Memory] = {}
    for memory in newcomers:
        first = firsts.setdefault((memory.subject, memory.project, wording(memory.text)), memory)
        if first is not memory:
            yield repeat_of(memory, first)


def without_the_engine(
    newcomers: Sequence[Memory], links: Sequence[Link], known: Mapping[str, Memory]
) -> Iterator[Ruling]:
    linked = {link.memory_id for link in links}
    twins = {
        link.memory_id: known[link.other_id]
        for link in reversed(links)
        if wording(known[link.memory_id].text) == wording(known[link.other_id].text)
    }
    for memory in newcomers:
        if twin := twins.get(memory.id):
            yield repeat_of(memory, twin)
        elif memory.id not in linked:
            reason = "Nothing like it is stored."
            yield Ruling(verdict=Verdict(memory_id=memory.id, action=Action.KEEP, reason=reason))
