"""Questions that only a person may settle."""

from enum import StrEnum

from memtend.schemas.base import Frozen, UtcTime


class ReviewKind(StrEnum):
    CONFLICT = "conflict"
    PROMOTION = "promotion"
    SUGGESTION = "suggestion"
    RISK = "risk"
    CORE = "core"
    REWORDING = "rewording"
    HELD_PLAN = "held_plan"

    @property
    def admits(self) -> bool:
        """Whether approving it makes a proposed memory active."""
        return self in (ReviewKind.SUGGESTION, ReviewKind.PROMOTION, ReviewKind.RISK)


class ReviewStatus(StrEnum):
    OPEN = "open"
    APPROVED = "approved"
    REJECTED = "rejected"
    RESOLVED = "resolved"
    # Its memories went before anyone answered. It opens again if they come back.
    LAPSED = "lapsed"
    UNDONE = "undone"


class ReviewQuestion(Frozen):
    kind: ReviewKind
    memory_ids: tuple[str, ...]
    # The memories' texts when it was asked. It is not opened if they have changed since.
    texts: tuple[str, ...]
    reason: str
    # A new wording. In a conflict, what still holds of the older side if it has changed.
    proposal: str | None = None
    basis: str | None = None


class Review(Frozen):
    id: str
    corpus: str
    kind: ReviewKind
    status: ReviewStatus
    memory_ids: tuple[str, ...]
    reason: str | None
    proposal: str | None
    run_id: str
    opened_at: UtcTime


class StoredReview(Review):
    # A keyed hash of its kind, and of its memories with their texts.
    mark: str | None
    # A closed conflict that is not opened again, although both of its sides stand.
    is_final: bool
    settled_in: str | None
