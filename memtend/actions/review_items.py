"""Open reviews, each with what a person needs to know before answering it."""

from collections.abc import Mapping, Sequence

from memtend.actions import saved_plans
from memtend.rules import cautions
from memtend.schemas.base import Frozen
from memtend.schemas.memory import Memory, Source
from memtend.schemas.plan import Change, Step
from memtend.schemas.review import Review, ReviewKind
from memtend.store.database import Transaction
from memtend.store.queries import history
from memtend.store.tables import memories, reviews

_REWORDED = "The memory has been reworded since this was suggested, and that wording would be lost."


class ReviewItem(Frozen):
    review: Review
    # Newest first. A suggested update comes with the memory that it would replace.
    memories: tuple[Memory, ...] = ()
    replaced: Memory | None = None
    # Whether that memory has had another wording since the suggestion was made.
    is_overtaken: bool = False
    # For a promotion, the projects' own memories.
    drawn_from: tuple[Memory, ...] = ()
    # The other open conflicts that its memories are in.
    conflicts: tuple[str, ...] = ()
    # Why it cannot be approved as things are.
    obstacle: str | None = None
    # By answer: `approve`, `reword`, or `keep` or `changed` with a space and a memory's id.
    cautions: dict[str, list[str]] = {}
    # What a held plan would do, and how many of its steps no longer apply.
    steps: tuple[Step, ...] = ()
    outdated: int = 0

    @property
    def asked_about(self) -> Memory:
        return next(memory for memory in self.memories if memory.id in self.review.memory_ids)

    @property
    def changes(self) -> list[Change]:
        return [change for step in self.steps for change in step.changes]


def items_of(tx: Transaction, waiting: Sequence[Review]) -> list[ReviewItem]:
    found = memories.by_id(tx, {i for review in waiting for i in review.memory_ids})
    found |= memories.by_id(tx, {i for memory in found.values() for i in memory.derived_from})
    conflicts: dict[str, list[str]] = {memory_id: [] for memory_id in found}
    for other in reviews.open_about(tx, found):
        if other.kind is ReviewKind.CONFLICT:
            for memory_id in conflicts.keys() & other.memory_ids:
                conflicts[memory_id].append(other.id)

    items = []
    for review in waiting:
        make = {ReviewKind.HELD_PLAN: _held_plan, ReviewKind.CONFLICT: _conflict}
        item = make.get(review.kind, _proposal)(tx, review, found)
        others = (i for memory in item.memories for i in conflicts[memory.id] if i != review.id)
        item = item.but(conflicts=tuple(dict.fromkeys(others)))
        if review.kind is ReviewKind.CORE and item.conflicts:
            item = item.but(obstacle="its memory is disputed")
        items.append(item)
    return items


def _held_plan(tx: Transaction, review: Review, _found: Mapping[str, Memory]) -> ReviewItem:
    steps = saved_plans.waiting_steps(tx, review.run_id)
    holding = tuple(step for step in steps if not step.refusal)
    return ReviewItem(review=review, steps=holding, outdated=len(steps) - len(holding))


def _conflict(tx: Transaction, review: Review, found: Mapping[str, Memory]) -> ReviewItem:
    sides = _newer_first([found[memory_id] for memory_id in review.memory_ids])
    by_answer = {"reword": cautions.of_rewording_both(sides, tx.now)}
    for side, other in (sides, sides[::-1]):
        by_answer[f"keep {side.id}"] = cautions.of_choosing(side, other, tx.now)
        by_answer[f"changed {side.id}"] = cautions.of_choosing(side, other, tx.now, ends=True)
    return ReviewItem(review=review, memories=sides, cautions=by_answer)


def _proposal(tx: Transaction, review: Review, found: Mapping[str, Memory]) -> ReviewItem:
    memory = found[review.memory_ids[0]]
    item = ReviewItem(review=review, memories=(memory,))
    if not (review.kind.admits and memory.source is Source.AGENT and memory.derived_from):
        warned = cautions.of_approving(memory, tx.now, is_replaced=False)
        behind = memory.derived_from if review.kind is ReviewKind.PROMOTION else ()
        drawn_from = tuple(found[i] for i in behind if i in found)
        return item.but(cautions={"approve": warned}, drawn_from=drawn_from)

    if not (old := found.get(memory.derived_from[0])):
        return item.but(obstacle="the memory that it would replace has been removed")
    is_overtaken = history.is_reworded_since(tx, old, review.opened_at)
    warned = cautions.of_approving(old, tx.now, is_replaced=True)
    return item.but(
        memories=_newer_first([memory, old]),
        replaced=old,
        is_overtaken=is_overtaken,
        obstacle="the memory that it would replace has ended" if old.valid_to else None,
        cautions={"approve": [_REWORDED, *warned] if is_overtaken else warned},
    )


def _newer_first(found: Sequence[Memory]) -> tuple[Memory, ...]:
    return tuple(sorted(found, key=lambda memory: memory.last_said_at, reverse=True))
