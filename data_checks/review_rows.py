"""The table that says whether reviews and memories are in step."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from memtend.data_checks.rows import Row
from memtend.rules.questions import topic
from memtend.schemas.memory import Memory, Source, Status
from memtend.schemas.review import ReviewKind, ReviewStatus, StoredReview


def of_questions(
    reviews: Sequence[StoredReview], stored: Mapping[str, Memory], held_runs: Collection[str]
) -> Iterator[Row]:
    """One row for each question that was ever asked, or should have been."""
    by_topic = defaultdict(list)
    for review in reviews:
        by_topic[topic(review)].append(review)
    for asked in by_topic.values():
        yield _of_question(asked, stored, held_runs)

    admitting = {review.memory_ids[0] for review in reviews if review.kind.admits}
    for memory in stored.values():
        # The engine's judge takes an agent's suggestion that no person was asked about.
        if _is_proposed(memory) and memory.id not in admitting and memory.source != Source.AGENT:
            yield _row("admission", open_reviews=0, answerable=True, needed=True)
    for _ in set(held_runs) - {r.run_id for r in reviews if r.kind is ReviewKind.HELD_PLAN}:
        yield _row(ReviewKind.HELD_PLAN, open_reviews=0, answerable=True, needed=True)


def _of_question(
    asked: Sequence[StoredReview], stored: Mapping[str, Memory], held_runs: Collection[str]
) -> Row:
    kind, ids = asked[0].kind, asked[0].memory_ids
    open_reviews = sum(review.status is ReviewStatus.OPEN for review in asked)
    if kind is ReviewKind.HELD_PLAN:
        is_held = asked[0].run_id in held_runs
        return _row(kind, open_reviews, answerable=is_held, needed=is_held)
    if kind.admits:
        waits = _is_proposed(stored.get(ids[0]))
        return _row("admission", open_reviews, answerable=waits, needed=waits)
    stand = all(i in stored and not stored[i].valid_to for i in ids)
    is_unanswered = kind is ReviewKind.CONFLICT and not _both_may_stand(asked)
    return _row(kind, open_reviews, answerable=stand, needed=stand and is_unanswered)


def _both_may_stand(asked: Iterable[StoredReview]) -> bool:
    not_withdrawn = [review for review in asked if review.status is not ReviewStatus.UNDONE]
    return not not_withdrawn or not_withdrawn[-1].is_final


def _is_proposed(memory: Memory | None) -> bool:
    return memory is not None and memory.status is Status.PROPOSED and not memory.valid_to


def _row(kind: str, open_reviews: int, *, answerable: bool, needed: bool) -> Row:
    return {
        "kind": str(kind),
        "open_reviews": open_reviews,
        "is_open_in_vain": bool(open_reviews) and not answerable,
        "is_dropped": needed and not open_reviews,
    }
