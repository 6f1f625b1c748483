"""Verdicts on newcomers that need no engine: exact repeats, and those with no neighbour."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memtend.rules.merging import wording
from memtend.rules.time.endings import share_one_conversation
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
    """Within its first conversation, a statement counts where it was last said."""
    twins = defaultdict(list)
    for memory in newcomers:
        twins[memory.subject, memory.project, wording(memory.text)].append(memory)
    for first, *rest in twins.values():
        original = next((m for m in reversed(rest) if share_one_conversation(first, m)), first)
        yield from (repeat_of(each, original) for each in (first, *rest) if each is not original)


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
