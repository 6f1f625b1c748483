"""Turning the values that one thing has had into intervals, whatever order they arrived in."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import groupby

from memtend.rules.merging import joined, wording
from memtend.rules.time.endings import ended, reopened
from memtend.schemas.memory import Citation, Memory

Pair = frozenset[str]


def intervals(
    thread: Sequence[Memory], rivals: Collection[Pair], id_of: Callable[[str], str]
) -> list[Memory]:
    """Each memory up to the first rival that was said after it. `rivals` cannot hold at once.

    A value that was said again after a rival has come back, and is a memory of its own.
    """
    values: dict[str, list[Memory]] = defaultdict(list)
    for memory in sorted(thread, key=lambda memory: memory.created_at):
        values[wording(memory.text)].append(memory)
    value_of = {memory.id: value for value, members in values.items() for memory in members}
    against: dict[str, set[str]] = defaultdict(set)
    for pair in (*rivals, *_in_one_chain({memory.id: memory for memory in thread})):
        if len(sides := {value_of[side] for side in pair}) > 1:
            for side in sides:
                against[side] |= sides - {side}

    pieces = {
        value: _pieces(members, [m for other in against[value] for m in values[other]], id_of)
        for value, members in values.items()
    }
    return [
        _until_next(piece, [each for other in against[value] for each in pieces[other]])
        for value, own in pieces.items()
        for piece in own
    ]


def _in_one_chain(thread: Mapping[str, Memory]) -> Iterator[Pair]:
    for memory in thread.values():
        passed, link = {memory.id}, memory
        while (later := thread.get(link.superseded_by or "")) and later.id not in passed:
            # Where a person chose the older as the successor, that is not to be reordered.
            if later.created_at > memory.created_at:
                yield frozenset((memory.id, later.id))
            passed.add(later.id)
            link = later


def _pieces(
    members: Sequence[Memory], rivals: Sequence[Memory], id_of: Callable[[str], str]
) -> list[Memory]:
    """One value's memories, each holding only what was said between two rivals."""
    orphaned = (m.valid_to for m in members if m.valid_to and not m.superseded_by)
    cuts = sorted([*(moment for rival in rivals for moment in rival.said_at), *orphaned])
    kept: list[Memory] = []
    returns: list[Memory] = []
    for memory in members:
        spells = [list(g) for _, g in groupby(memory.said_at, lambda at: bisect_left(cuts, at))]
        if (memory.protected and not memory.valid_to) or len(spells) == 1:
            kept.append(memory)
            continue
        first, *later = (_said_within(memory, spell) for spell in spells)
        kept.append(first.but(valid_from=memory.valid_from, happened_on=memory.happened_on))
        returns += [m.but(id=id_of(f"{memory.id} again {m.created_at}")) for m in later]

    for again in returns:
        spell = bisect_left(cuts, again.created_at)
        twins = [at for at, m in enumerate(kept) if bisect_left(cuts, m.created_at) == spell]
        if twins:
            kept[twins[0]] = _with_sources_of(again, kept[twins[0]])
        else:
            has_ended = again.valid_to and again.valid_to >= again.last_said_at
            kept.append(again if has_ended else reopened(again))
    return kept


def _said_within(memory: Memory, spell: Sequence[datetime]) -> Memory:
    own = [c for c in memory.citations if (c.said_at or memory.created_at) in spell]
    if not any(citation.worded for citation in own):
        # Erasure must still find whoever gave it these words.
        own += [c.but(said_at=spell[0]) for c in memory.citations if c.worded]
    return memory.but(
        citations=joined(own), created_at=spell[0], valid_from=spell[0], happened_on=None
    )


def _with_sources_of(repeat: Memory, memory: Memory) -> Memory:
    def is_new(citation: Citation) -> bool:
        return not citation.worded or not memory.citations

    return memory.but(
        citations=joined([*memory.citations, *filter(is_new, repeat.citations)]),
        created_at=min(memory.created_at, repeat.created_at),
        valid_from=min(memory.valid_from, repeat.valid_from),
        renewed_at=max(memory.renewed_at, repeat.renewed_at),
    )


def _until_next(memory: Memory, rivals: Sequence[Memory]) -> Memory:
    later = [rival for rival in rivals if rival.created_at > memory.last_said_at]
    if not later:
        return memory
    successor = min(later, key=lambda rival: (rival.created_at, rival.id))
    is_settled = memory.valid_to and memory.valid_to < successor.valid_from
    return memory if is_settled else ended(memory, successor)
