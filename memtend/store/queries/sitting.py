"""The review queue as an operator goes through it in one sitting."""

from dataclasses import dataclass
from datetime import datetime

from memtend.schemas.review import Review, ReviewKind
from memtend.store.database import Transaction
from memtend.store.queries.browsing import IN_REACH
from memtend.store.queries.paging import PAGE_SIZE, Page, page_of
from memtend.store.tables.reviews import ORDER

# A held plan names no memory, so it is never within one subject's reach.
_THEIRS = f"""($subject::VARCHAR IS NULL
    OR memory_ids[1] IN (SELECT id FROM store.memories WHERE {IN_REACH}))"""
_WERE_THEIRS = """memory_ids[1] IN (
    SELECT memory_id FROM store.audit
    WHERE recorded_at >= $since AND memory_delta < 0 AND (before ->> 'subject') = $subject)"""
# What was settled during the sitting keeps its number, so that the others keep theirs.
_NUMBERED = f"""
    SELECT *, row_number() OVER (ORDER BY {ORDER}) AS number FROM store.reviews
    WHERE corpus = $corpus AND kind = coalesce($kind, kind) AND ({_THEIRS} OR {_WERE_THEIRS})
      AND (status = 'open' OR settled_at >= $since)"""


class NumberedReview(Review):
    number: int


@dataclass(frozen=True)
class Sitting:
    # Of the open reviews.
    page: Page[NumberedReview]
    # How many there are with those that were settled during the sitting.
    total: int
    # The review to answer next, and the one after the page's last. Both wrap round.
    current: str | None
    following: str | None


def open_by_kind(tx: Transaction, corpus: str, subject: str | None) -> dict[str, int]:
    query = f"""SELECT kind, count(*) FROM store.reviews
                WHERE corpus = $corpus AND status = 'open' AND {_THEIRS} GROUP BY kind"""
    return dict(tx.rows(query, corpus=corpus, subject=subject))


def sitting(
    tx: Transaction,
    corpus: str,
    subject: str | None,
    *,
    since: datetime,
    kind: ReviewKind | None,
    at: str | None,
    page: int,
) -> Sitting:
    """With `at`, the page has that review or, if it is settled, the next one that is open."""
    values = {"corpus": corpus, "subject": subject, "kind": kind, "since": since}
    [(total, left, before)] = tx.rows(
        f"""WITH numbered AS ({_NUMBERED})
            SELECT count(*), count(*) FILTER (status = 'open'), count(*) FILTER (
                status = 'open' AND number < (SELECT number FROM numbered WHERE id = $at))
            FROM numbered""",
        at=at,
        **values,
    )
    if not left:
        return Sitting(Page([], 1, 0), total, None, None)
    pages_before, row = divmod(before % left, PAGE_SIZE) if at else (page - 1, 0)
    waiting = f"FROM ({_NUMBERED}) WHERE status = 'open' ORDER BY number"
    found = page_of(tx, NumberedReview, waiting, pages_before + 1, **values)
    after_page = found.number * PAGE_SIZE if found.number < found.last else 0
    following = tx.value(f"SELECT id {waiting} LIMIT 1 OFFSET {after_page}", **values)
    return Sitting(found, total, found.rows[row].id, following)
