"""Memories and runs a page at a time, for the review page."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.memory import Kind, Memory, Priority, Source
from memtend.schemas.plan import AuditEntry
from memtend.schemas.run import RunRecord
from memtend.store.database import Transaction

PAGE_SIZE = 50

Row = TypeVar("Row", bound=BaseModel)

# No subject stands for the whole corpus.
_IN_REACH = "corpus = $corpus AND ($subject::VARCHAR IS NULL OR subject = $subject)"


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    total: int

    @classmethod
    def of(cls, rows: list[Row], number: int) -> "Page[Row]":
        number = min(number, _last_page(len(rows)))
        return cls(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, len(rows))

    @property
    def last(self) -> int:
        return _last_page(self.total)


class Search(Frozen):
    # Each of its words must be in the text, or be the id, the subject, the project or a tag.
    words: str = ""
    kind: Kind | Literal[""] = ""
    priority: Priority | Literal[""] = ""
    source: Source | Literal[""] = ""
    only: Literal["", "protected", "proposed", "disputed", "unused"] = ""


class Use(Frozen):
    recalls: int
    last_recalled_at: UtcTime


class CountedRun(RunRecord):
    operations: dict[str, int]


def memories(
    tx: Transaction, corpus: str, subject: str | None, search: Search, number: int
) -> Page[Memory]:
    query = f"""
        FROM store.memories WHERE {_IN_REACH}
        AND $kind IN ('', kind) AND $priority IN ('', priority) AND $source IN ('', source)
        AND NOT list_contains([
            contains(lower(text), lower(word))
                OR list_contains([id, subject, project] || tech, word)
            FOR word IN $words::VARCHAR[]], false)
        AND CASE $only
            WHEN 'protected' THEN store.is_protected(pinned, source, priority)
            WHEN 'proposed' THEN status = 'proposed'
            WHEN 'unused' THEN id NOT IN (SELECT memory_id FROM store.uses)
            WHEN 'disputed' THEN id IN (
                SELECT unnest(memory_ids) FROM store.reviews
                WHERE kind = 'conflict' AND status = 'open')
            ELSE true END
        ORDER BY created_at DESC, arrival DESC"""
    wanted = {**dict(search), "words": search.words.split()}
    return _page(tx, Memory, query, number, corpus=corpus, subject=subject, **wanted)


def ended(tx: Transaction, corpus: str, subject: str | None, number: int) -> Page[Memory]:
    query = f"""FROM store.memories WHERE {_IN_REACH} AND valid_to IS NOT NULL
                ORDER BY valid_to DESC, arrival DESC"""
    return _page(tx, Memory, query, number, corpus=corpus, subject=subject)


def use_of(tx: Transaction, memory_id: str) -> Use | None:
    return next(iter(tx.models(Use, "FROM store.uses WHERE memory_id = $id", id=memory_id)), None)


def open_reviews(tx: Transaction, corpus: str, subject: str | None) -> int:
    query = f"""
        SELECT count(*) FROM store.reviews
        WHERE corpus = $corpus AND status = 'open' AND ($subject::VARCHAR IS NULL OR (
            kind <> 'held_plan'
            AND list_has_all((SELECT list(id) FROM store.memories WHERE {_IN_REACH}), memory_ids)))
    """
    return int(tx.value(query, corpus=corpus, subject=subject))


def runs(tx: Transaction, corpus: str, number: int) -> Page[CountedRun]:
    query = """
        SELECT r.* EXCLUDE (policy), coalesce(operations, MAP {}) AS operations
        FROM store.runs r LEFT JOIN (
            SELECT run_id AS id, histogram(operation) AS operations FROM store.audit
            WHERE corpus = $corpus AND (operation <> 'merge' OR memory_delta < 0) GROUP BY run_id
        ) USING (id)
        WHERE corpus = $corpus ORDER BY started_at DESC"""
    return _page(tx, CountedRun, query, number, corpus=corpus)


def entries(tx: Transaction, run_id: str, number: int) -> Page[AuditEntry]:
    query = """SELECT * REPLACE (before::JSON AS before, after::JSON AS after) FROM store.audit
               WHERE run_id = $id ORDER BY seq"""
    return _page(tx, AuditEntry, query, number, id=run_id)


def _page(
    tx: Transaction, model: type[Row], query: str, number: int, /, **values: object
) -> Page[Row]:
    total = tx.value(f"SELECT count(*) FROM ({query})", **values)
    number = min(number, _last_page(total))
    window = f"{query} LIMIT {PAGE_SIZE} OFFSET {(number - 1) * PAGE_SIZE}"
    return Page(tx.models(model, window, **values), number, total)


def _last_page(total: int) -> int:
    return max(1, -(-total // PAGE_SIZE))
