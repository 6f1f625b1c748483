"""Which memories a rebuild leaves as they are."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass

from memtend.rules import marks
from memtend.rules.time.following import threads
from memtend.schemas.memory import Memory, Source
from memtend.schemas.rebuild import Stay


@dataclass(frozen=True)
class PeoplesDecisions:
    """What people have done in a corpus."""

    touched: Container[str]
    dismissed: Container[str]

    def are_about(self, memory: Memory) -> bool:
        refused = (marks.removing(memory), marks.updating(memory))
        is_defended = any(mark in self.dismissed for mark in refused)
        return memory.protected or memory.id in self.touched or is_defended

    def closed_messages(self, memories: Iterable[Memory]) -> set[str]:
        """Learning from them again would bring back what a person corrected, in other words."""
        return {
            mark
            for memory in memories
            if memory.source in (Source.PIPELINE, Source.USER) and self.are_about(memory)
            for mark in marks.rereading(memory)
        }


def staying(
    memories: Sequence[Memory],
    decisions: PeoplesDecisions,
    disputed: Container[str],
    readable: Container[str | None],
) -> dict[str, Stay]:
    """`readable` has the keys of the conversations that can be learnt from again."""
    closed = decisions.closed_messages(memories)

    def reason(memory: Memory) -> Stay | None:
        if memory.source is not Source.PIPELINE or memory.derived_from:
            return Stay.NOT_LEARNT
        # What shares a closed message could not come back.
        shares = any(m in closed or m in decisions.dismissed for m in marks.rereading(memory))
        if shares or decisions.are_about(memory):
            return Stay.DECIDED
        if memory.id in disputed:
            return Stay.DISPUTED
        if not all(citation.conversation_key in readable for citation in memory.citations):
            return Stay.UNREAD
        # Nothing would end it again.
        return Stay.HISTORY if memory.valid_to and not memory.superseded_by else None

    reasons = {memory.id: why for memory in memories if (why := reason(memory))}
    return dict.fromkeys(with_their_chains(reasons, memories), Stay.HISTORY) | reasons


def with_their_chains(ids: Collection[str], memories: Iterable[Memory]) -> set[str]:
    """The values that ended one another are learnt again together, or an old one would stand."""
    chains = threads([(m.id, m.superseded_by) for m in memories if m.superseded_by])
    return {*ids, *(i for chain in chains if any(i in ids for i in chain) for i in chain)}
