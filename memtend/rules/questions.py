"""Which reviews must be open, given their memories as they are now."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from memtend.schemas.memory import Memory, Status
from memtend.schemas.review import ReviewKind, ReviewStatus, StoredReview


def topic(review: StoredReview) -> Hashable:
    """Equal for two reviews that ask the same."""
    if review.kind in (ReviewKind.REWORDING, ReviewKind.HELD_PLAN):
        return review.mark
    return review.kind.admits or review.kind, frozenset(review.memory_ids)


def out_of_step(
    reviews: Iterable[StoredReview],
    memories: Mapping[str, Memory],
    is_as_asked: Callable[[StoredReview], bool],
) -> dict[str, ReviewStatus]:
    """The reviews that must open or lapse. Each comes with all the others on its topic.

    They are in the order in which they were closed, as the last word on a topic is what counts.
    `is_as_asked` tells whether a review's memories have the texts that it was asked about.
    """
    by_topic = defaultdict(list)
    for review in reviews:
        if review.status is not ReviewStatus.UNDONE or review.kind.admits:
            by_topic[topic(review)].append(review)

    due: dict[str, ReviewStatus] = {}
    for asked in by_topic.values():
        open_ones = [review for review in asked if review.status is ReviewStatus.OPEN]
        due |= {review.id: ReviewStatus.LAPSED for review in open_ones}
        latest = asked[-1]
        if _can_be_answered(latest, [memories.get(i) for i in latest.memory_ids], is_as_asked):
            if open_ones:
                del due[open_ones[0].id]
            elif _comes_back(latest):
                due[latest.id] = ReviewStatus.OPEN
    return due


def _can_be_answered(
    review: StoredReview,
    about: Sequence[Memory | None],
    is_as_asked: Callable[[StoredReview], bool],
) -> bool:
    if not all(memory and not memory.valid_to for memory in about):
        return False
    if review.kind is ReviewKind.REWORDING:
        return review.proposal is not None and is_as_asked(review)
    return not review.kind.admits or all(m and m.status is Status.PROPOSED for m in about)


def _comes_back(review: StoredReview) -> bool:
    """An answer that removed a memory no longer holds once that memory is back."""
    if review.kind is ReviewKind.CONFLICT:
        return not review.is_final
    return review.kind.admits or review.status is ReviewStatus.LAPSED
