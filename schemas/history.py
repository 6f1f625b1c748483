"""What has happened to a corpus, in numbers and ids alone."""

from datetime import date

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.plan import Operation


class Day(Frozen):
    day: date
    learnt: int = 0
    # Brought back by a person or an undo.
    restored: int = 0
    # Removed by the forgetting policy.
    forgotten: int = 0
    merged: int = 0
    # Removed by a verdict, a person, an undo or an erasure.
    deleted: int = 0
    token_change: int = 0
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # What the calls with a known price cost, and how many had none.
    usd: float = 0
    unpriced_calls: int = 0
    queries: int = 0
    query_tokens: int = 0
    recalled_tokens: int = 0

    @property
    def change(self) -> int:
        return self.learnt + self.restored - self.forgotten - self.merged - self.deleted


class VerdictCount(Frozen):
    action: str
    refusal: str | None
    count: int


class OpenReviews(Frozen):
    kind: str
    count: int
    oldest: date


class History(Frozen):
    today: date
    # Every day from the first activity to today, quiet ones too.
    days: tuple[Day, ...]
    verdicts: tuple[VerdictCount, ...]
    open_reviews: tuple[OpenReviews, ...]


class LastChange(Frozen):
    seq: int
    memory_id: str
    run_id: str
    actor: str
    operation: Operation
    recorded_at: UtcTime
