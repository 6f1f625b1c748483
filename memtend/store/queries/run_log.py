"""Finding runs by what they did, for the review page."""

import json
from collections.abc import Collection

from memtend.schemas.base import Frozen
from memtend.schemas.plan import AuditEntry
from memtend.schemas.review import ReviewKind, ReviewStatus
from memtend.schemas.run import RunRecord
from memtend.store.database import Transaction
from memtend.store.queries.browsing import terms_of
from memtend.store.queries.paging import Page, page_of

_TEXTS_SHOWN = 2
_OF_THESE = "run_id IN (SELECT unnest($ids::VARCHAR[]))"

# Each memory that the chosen answers were about: as it is now, or as it was when it went.
_ANSWERED = """
    WITH asked AS (
        SELECT run_id, review_id, kind, answer, is_final, unnest(memory_ids) AS memory_id
        FROM (FROM store.answers WHERE {chosen})
        JOIN (SELECT id AS review_id, kind, memory_ids FROM store.reviews) USING (review_id)
    ), gone AS (
        SELECT memory_id, arg_max_null(before, seq) ->> 'text' AS text FROM store.audit
        WHERE memory_delta < 0 AND memory_id IN (SELECT memory_id FROM asked) GROUP BY memory_id
    )
    SELECT run_id, asked.kind, answer, is_final, review_id,
           list(memory_id ORDER BY memory_id) AS memory_ids,
           list(coalesce(m.text, gone.text) ORDER BY memory_id) AS texts
    FROM asked LEFT JOIN store.memories m ON m.id = memory_id LEFT JOIN gone USING (memory_id)
    GROUP BY ALL ORDER BY review_id"""

_WITH_EVERY_TERM = f"""
    SELECT run_id FROM (
        SELECT run_id, concat_ws(' ', memory_id, before ->> 'text', after ->> 'text') AS said
        FROM store.audit WHERE corpus = $corpus
        UNION ALL
        SELECT run_id, array_to_string([review_id] || memory_ids || texts, ' ')
        FROM ({_ANSWERED.format(chosen="corpus = $corpus")})
        UNION ALL
        SELECT run_id, unnest(body ->> '$..text') FROM store.plans
        WHERE corpus = $corpus AND body IS NOT NULL
        UNION ALL
        SELECT id, concat_ws(' ', id, flow, actor, status) FROM store.runs WHERE corpus = $corpus)
    WHERE NOT list_contains(
        [contains(lower(said), lower(term)) FOR term IN $terms::VARCHAR[]], false)"""


class Answer(Frozen):
    run_id: str
    review_id: str
    kind: ReviewKind
    answer: ReviewStatus
    # It changed no memory.
    is_final: bool
    memory_ids: tuple[str, ...]
    # None for one that was erased, or has passed retention.
    texts: tuple[str | None, ...]


class Outline(Frozen):
    """What a run did, in brief."""

    operations: dict[str, int] = {}
    # The first texts that it changed, each with 1 if it came and -1 if it went.
    texts: tuple[tuple[str, int], ...] = ()
    # Its first answer, and how many it gave and asked for.
    answer: Answer | None = None
    answers: int = 0
    questions: int = 0
    # The changes in its plans that wait to be applied.
    planned: int = 0


def runs(tx: Transaction, corpus: str, words: str, number: int) -> Page[RunRecord]:
    """One change or answer of a run must have every word."""
    query = "SELECT * EXCLUDE (policy) FROM store.runs WHERE corpus = $corpus"
    order = "ORDER BY started_at DESC"
    if not (terms := terms_of(words)):
        return page_of(tx, RunRecord, f"{query} {order}", number, corpus=corpus)
    query = f"{query} AND id IN ({_WITH_EVERY_TERM}) {order}"
    return page_of(tx, RunRecord, query, number, corpus=corpus, terms=terms)


def outlines(tx: Transaction, run_ids: Collection[str]) -> dict[str, Outline]:
    found = dict.fromkeys(run_ids, Outline())
    ids = list(found)
    changed = tx.rows(
        f"""SELECT run_id,
                   histogram(operation) FILTER (operation <> 'merge' OR memory_delta < 0),
                   arg_min((coalesce(after, before), memory_delta), seq, {_TEXTS_SHOWN})
            FROM store.audit WHERE {_OF_THESE} GROUP BY run_id""",
        ids=ids,
    )
    for run_id, operations, images in changed:
        texts = tuple((json.loads(image)["text"], delta) for image, delta in images if image)
        found[run_id] = Outline(operations=operations or {}, texts=texts)
    asked = f"SELECT run_id, count(*) FROM store.reviews WHERE {_OF_THESE} GROUP BY run_id"
    for run_id, questions in tx.rows(asked, ids=ids):
        found[run_id] = found[run_id].but(questions=questions)
    planned = tx.rows(
        f"""SELECT run_id, count(*) FROM (
                SELECT run_id, unnest(body -> '$.steps[*].changes[*]') AS change
                FROM store.plans WHERE {_OF_THESE} AND status IN ('saved', 'held'))
            WHERE (change ->> 'operation') <> 'merge' OR (change -> 'after') IS NULL
            GROUP BY run_id""",
        ids=ids,
    )
    for run_id, changes in planned:
        found[run_id] = found[run_id].but(planned=changes)
    firsts = tx.rows(
        f"""SELECT to_json(first(given)), count(*)
            FROM ({_ANSWERED.format(chosen=_OF_THESE)}) given GROUP BY run_id""",
        ids=ids,
    )
    for first, count in firsts:
        answer = Answer.model_validate_json(first)
        found[answer.run_id] = found[answer.run_id].but(answer=answer, answers=count)
    return found


def answers(tx: Transaction, run_id: str, number: int) -> Page[Answer]:
    return page_of(tx, Answer, _ANSWERED.format(chosen="run_id = $id"), number, id=run_id)


def entries(tx: Transaction, run_id: str, number: int) -> Page[AuditEntry]:
    query = """SELECT * REPLACE (before::JSON AS before, after::JSON AS after) FROM store.audit
               WHERE run_id = $id ORDER BY seq"""
    return page_of(tx, AuditEntry, query, number, id=run_id)


def undos_of(tx: Transaction, run_id: str) -> list[RunRecord]:
    query = """FROM store.runs WHERE id IN (
                   SELECT run_id FROM store.reversals WHERE target_id = $id AND in_force)
               ORDER BY started_at"""
    return tx.models(RunRecord, query, id=run_id)


def latest(tx: Transaction, corpus: str, flows: Collection[str]) -> RunRecord | None:
    query = """FROM store.runs WHERE corpus = $corpus AND list_contains($flows, flow)
               ORDER BY started_at DESC LIMIT 1"""
    return next(iter(tx.models(RunRecord, query, corpus=corpus, flows=list(flows))), None)
