"""Packing memories into batches in which each one meets its neighbours."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from memtend.schemas.memory import Memory
from memtend.schemas.verdict import JudgeBatch, Link


def pack(
    judged: Sequence[Memory], links: Sequence[Link], known: Mapping[str, Memory], size: int
) -> list[JudgeBatch]:
    """Each judged memory is judged in one batch, which also shows all of its neighbours."""
    links_of = defaultdict(list)
    for link in links:
        links_of[link.memory_id].append(link)
    by_subject = defaultdict(list)
    for memory in _related_together(judged, links, size):
        by_subject[memory.subject].append(memory)
    return [batch for group in by_subject.values() for batch in _fill(group, links_of, known, size)]


def _related_together(judged: Sequence[Memory], links: Sequence[Link], size: int) -> list[Memory]:
    """Join the closest first, up to a batch's size. Clusters keep their first member's turn."""
    clusters = {memory.id: [memory] for memory in judged}
    for link in sorted(links, key=lambda link: -link.similarity):
        ours, theirs = clusters.get(link.memory_id), clusters.get(link.other_id)
        if ours and theirs and ours is not theirs and len(ours) + len(theirs) <= size:
            ours += theirs
            clusters.update((memory.id, ours) for memory in theirs)
    ordered = defaultdict(list)
    for memory in judged:
        ordered[clusters[memory.id][0].id].append(memory)
    return [memory for cluster in ordered.values() for memory in cluster]


def _fill(
    memories: Sequence[Memory],
    links_of: Mapping[str, list[Link]],
    known: Mapping[str, Memory],
    size: int,
) -> Iterator[JudgeBatch]:
    members: list[Memory] = []
    links: list[Link] = []
    shown: set[str] = set()
    for memory in memories:
        own = links_of.get(memory.id, [])[: size - 1]
        needs = {memory.id, *(link.other_id for link in own)}
        if len(shown | needs) > size:
            yield _batch(members, links, known)
            members, links, shown = [], [], set()
        members.append(memory)
        links += own
        shown |= needs
    yield _batch(members, links, known)


def halves_of(batch: JudgeBatch) -> list[JudgeBatch]:
    """Two smaller batches under the same key, or none if only one memory is judged."""
    middle = len(batch.memories) // 2
    parts = [
        _batch(members, batch.links, batch.shown)
        for members in (batch.memories[:middle], batch.memories[middle:])
    ]
    smaller = [batch.but(memories=p.memories, context=p.context, links=p.links) for p in parts]
    return smaller if middle else []


def _batch(
    memories: Sequence[Memory], links: Sequence[Link], known: Mapping[str, Memory]
) -> JudgeBatch:
    ids = [memory.id for memory in memories]
    links = [link for link in links if link.memory_id in ids]
    context = [i for i in dict.fromkeys(link.other_id for link in links) if i not in ids]
    return JudgeBatch(
        key=hashlib.sha256(" ".join(ids + context).encode()).hexdigest()[:24],
        memories=tuple(memories),
        context=tuple(known[other] for other in context),
        links=tuple(links),
    )
