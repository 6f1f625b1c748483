"""Finding memories, for the review page."""

import re
from typing import Literal

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.memory import Kind, Memory, Priority, Source
from memtend.schemas.plan import AuditEntry
from memtend.store.database import Transaction
from memtend.store.queries.paging import Page, page_of
from memtend.store.tables import profiles

# No subject stands for the whole corpus.
IN_REACH = "corpus = $corpus AND ($subject::VARCHAR IS NULL OR subject = $subject)"

_PHRASE_OR_WORD = re.compile(
    r"""["“„«]([^"“”»]+)["“”»]|(?<!\S)['‘]([^'’]+)['’](?!\S)|([^\s"“”]+)"""
)
_MATCHES = """
    $kind IN ('', kind) AND $priority IN ('', priority) AND $source IN ('', source)
    AND NOT list_contains([
        contains(lower(array_to_string([text, project] || tech, chr(10))), lower(term))
            OR lower(term) = lower(coalesce(subject, ''))
            OR length(term) >= 6 AND starts_with(id, lower(term))
        FOR term IN $terms::VARCHAR[]], false)"""
_SEARCHED_FIELDS = """{"id": "VARCHAR", "text": "VARCHAR", "subject": "VARCHAR",
    "project": "VARCHAR", "tech": ["VARCHAR"], "kind": "VARCHAR", "priority": "VARCHAR",
    "source": "VARCHAR"}"""

State = Literal["", "protected", "proposed", "disputed", "expired", "unused", "deleted"]


class Search(Frozen):
    # Each word or quoted phrase is in the text, project or tags, or is the subject or the id.
    words: str = ""
    kind: Kind | Literal[""] = ""
    priority: Priority | Literal[""] = ""
    source: Source | Literal[""] = ""
    only: State = ""


class Use(Frozen):
    recalls: int
    last_recalled_at: UtcTime


def terms_of(words: str) -> list[str]:
    return ["".join(groups) for groups in _PHRASE_OR_WORD.findall(words)]


def memories(
    tx: Transaction, corpus: str, subject: str | None, search: Search, number: int
) -> Page[Memory]:
    query = f"""
        FROM store.memories WHERE {IN_REACH} AND {_MATCHES}
        AND CASE $only
            WHEN 'protected' THEN store.is_protected(pinned, source, priority)
            WHEN 'proposed' THEN status = 'proposed'
            WHEN 'expired' THEN expires_at <= $now
            WHEN 'unused' THEN id NOT IN (SELECT memory_id FROM store.uses)
            WHEN 'disputed' THEN id IN (
                SELECT unnest(memory_ids) FROM store.reviews
                WHERE kind = 'conflict' AND status = 'open')
            ELSE $only = '' END
        ORDER BY created_at DESC, arrival DESC"""
    wanted = _wanted(corpus, subject, search)
    return page_of(tx, Memory, query, number, only=search.only, now=tx.now, **wanted)


def removals(
    tx: Transaction, corpus: str, subject: str | None, search: Search, number: int
) -> Page[AuditEntry]:
    """The last entry of each memory that is gone and can be restored."""
    query = f"""
        SELECT * REPLACE (before::JSON AS before) FROM (
            SELECT *, unnest(from_json(before, '{_SEARCHED_FIELDS}')) FROM store.audit
            WHERE corpus = $corpus AND memory_delta < 0
              AND memory_id NOT IN (SELECT id FROM store.memories)
            QUALIFY seq = max(seq) OVER (PARTITION BY memory_id))
        WHERE before IS NOT NULL AND {IN_REACH} AND {_MATCHES} ORDER BY seq DESC"""
    return page_of(tx, AuditEntry, query, number, **_wanted(corpus, subject, search))


def ended(tx: Transaction, corpus: str, subject: str | None, number: int) -> Page[Memory]:
    query = f"""FROM store.memories WHERE {IN_REACH} AND valid_to IS NOT NULL
                ORDER BY valid_to DESC, arrival DESC"""
    return page_of(tx, Memory, query, number, corpus=corpus, subject=subject)


def use_of(tx: Transaction, memory_id: str) -> Use | None:
    return next(iter(tx.models(Use, "FROM store.uses WHERE memory_id = $id", id=memory_id)), None)


def is_in_profile(tx: Transaction, memory_id: str) -> bool:
    query = f"SELECT {profiles.MAY_BE_A_FACT} FROM store.memories WHERE id = $id"
    score = profiles.scores(tx, [memory_id]).get(memory_id, 0)
    return score >= profiles.LEAST_SCORE and bool(tx.value(query, id=memory_id))


def _wanted(corpus: str, subject: str | None, search: Search) -> dict[str, object]:
    filters = search.model_dump(include={"kind", "priority", "source"})
    return {"corpus": corpus, "subject": subject, "terms": terms_of(search.words), **filters}
