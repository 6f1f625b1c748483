"""Which of the memories that were learnt again are old ones, in the same or in other words."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from memtend.rules import marks
from memtend.rules.merging import wording
from memtend.schemas.memory import Memory
from memtend.schemas.vectors import Vectors

# Duplicates score above this. It only decides between one rewording, and a loss with a gain.
_LEAST_SIMILARITY = 0.6


def counterparts(
    old: Mapping[str, Memory],
    new: Mapping[str, Memory],
    vectors_of: Callable[[Sequence[str]], Mapping[str, Vectors]],
) -> dict[str, str]:
    """The old memory's id for each new one that has one. The old id and its recalls are kept."""
    found = {memory_id: memory_id for memory_id in new if memory_id in old}

    def unpaired_sharing(
        signs: Callable[[Memory], Iterable[Hashable]],
    ) -> list[tuple[Memory, Memory]]:
        taken, by_sign = set(found.values()), defaultdict(list)
        for memory in (memory for memory in old.values() if memory.id not in taken):
            for sign in signs(memory):
                by_sign[memory.subject, sign].append(memory)
        return [
            (memory, other)
            for memory in new.values()
            if memory.id not in found
            for sign in signs(memory)
            for other in by_sign[memory.subject, sign]
        ]

    def pair(best_first: Iterable[tuple[Memory, Memory]]) -> None:
        taken = set(found.values())
        for memory, other in best_first:
            if memory.id not in found and other.id not in taken:
                found[memory.id] = other.id
                taken.add(other.id)

    twins = unpaired_sharing(lambda memory: [(memory.project, wording(memory.text))])
    # A value that came back is there twice, once as history.
    pair(sorted(twins, key=lambda two: abs(two[0].created_at - two[1].created_at)))

    neighbours = unpaired_sharing(marks.rereading)
    by_text = vectors_of([memory.text for two in neighbours for memory in two])

    def similarity(two: tuple[Memory, Memory]) -> float:
        return float(by_text[two[0].text] @ by_text[two[1].text])

    alike = (two for two in neighbours if similarity(two) >= _LEAST_SIMILARITY)
    pair(sorted(alike, key=similarity, reverse=True))
    return found
