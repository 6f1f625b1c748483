"""Memory laid out by section, with ids, for an agent that wants to browse it or correct it."""

import math
from collections.abc import Iterable

from memtend.recall import block
from memtend.schemas.base import CHARS_PER_TOKEN
from memtend.schemas.memory import Kind
from memtend.schemas.recall import Recall, Recalled

TITLES = {
    Kind.COLLECTION_PATTERN: "Collection Patterns",
    Kind.QUERY_PATTERN: "Query Patterns",
    Kind.RULE: "Rules",
    Kind.DECISION: "Decisions",
    Kind.LESSON: "Lessons",
    Kind.PREFERENCE: "Preferences",
    Kind.FACT: "Facts",
}
_LEFT_OUT = "{} more did not fit. Ask for one section, or search.\n"


def by_section(memories: Iterable[Recalled], total: int, budget: int | None) -> Recall:
    """The memories, best first, as far as the budget goes. There are `total` in all."""
    room = math.inf if budget is None else budget * CHARS_PER_TOKEN
    room -= block.FRAME_CHARS + len(_LEFT_OUT.format(total))
    sections: dict[Kind, list[Recalled]] = {kind: [] for kind in TITLES}
    for memory in memories:
        room -= len(_entry(memory)) + (0 if sections[memory.kind] else len(_heading(memory.kind)))
        if room < 0:
            break
        sections[memory.kind].append(memory)

    lines, shown = [], list[Recalled]()
    for kind, members in sections.items():
        members.sort(key=lambda memory: memory.created_at, reverse=True)
        lines += [_heading(kind), *map(_entry, members)] if members else []
        shown += members
    if not shown:
        return Recall()
    if len(shown) < total:
        lines.append(_LEFT_OUT.format(total - len(shown)))
    return Recall(text=block.framed(lines), memories=tuple(shown))


def _heading(kind: Kind) -> str:
    return f"## {TITLES[kind]}\n"


def _entry(memory: Recalled) -> str:
    return f"{block.line(memory)[:-1]} ({block.spell(memory.created_at.date())}, id {memory.id})\n"
