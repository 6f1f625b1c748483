"""The review queue, and the marks of proposals that people have dismissed."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from memtend.errors import NotFoundError
from memtend.schemas.memory import new_id
from memtend.schemas.plan import Plan
from memtend.schemas.review import Review, ReviewKind, ReviewQuestion, ReviewStatus
from memtend.store.database import Transaction

# The kinds whose approval makes a proposed memory active.
_ADMISSIONS = "('suggestion', 'promotion', 'risk')"


def queue(tx: Transaction, corpus: str | None = None) -> list[Review]:
    """Open reviews: held plans first, then those about the most-used memories."""
    return tx.models(
        Review,
        """WITH open AS (
               FROM store.reviews WHERE status = 'open' AND corpus = coalesce($corpus, corpus)),
           used AS (
               SELECT id, sum(recalls) AS recalls
               FROM (SELECT id, unnest(memory_ids) AS memory_id FROM open)
               JOIN store.uses USING (memory_id) GROUP BY id)
           SELECT open.* FROM open LEFT JOIN used USING (id)
           ORDER BY kind <> 'held_plan', recalls DESC NULLS LAST, kind <> 'conflict',
                    opened_at, id""",
        corpus=corpus,
    )


def get(tx: Transaction, review_id: str) -> Review:
    if found := tx.models(Review, "FROM store.reviews WHERE id = $id", id=review_id):
        return found[0]
    raise NotFoundError(f"There is no review {review_id!r}. See `memtend review list`.")


def open_ids(tx: Transaction, corpus: str) -> set[str]:
    query = "SELECT id FROM store.reviews WHERE corpus = $corpus AND status = 'open'"
    return set(tx.column(query, corpus=corpus))


def open_by_memory(tx: Transaction, corpus: str, kind: ReviewKind) -> dict[str, str]:
    """For each memory that has an open review of this kind, the id of one."""
    rows = tx.rows(
        """SELECT unnest(memory_ids), id FROM store.reviews
           WHERE corpus = $corpus AND kind = $kind AND status = 'open'""",
        corpus=corpus,
        kind=kind,
    )
    return dict(rows)


def ask(tx: Transaction, plan: Plan, questions: Sequence[ReviewQuestion]) -> None:
    """Open the questions that are neither open nor settled."""
    if not questions:
        return
    by_mark = {_mark(tx, question): question for question in questions}
    asked = tx.column(
        """SELECT mark FROM store.reviews
           WHERE status <> 'lapsed' AND mark IN (SELECT unnest($marks))""",
        marks=list(by_mark),
    )
    fresh = by_mark.keys() - set(asked)
    tx.insert(
        "reviews",
        [{**dict(q), "id": new_id(), "mark": mark} for mark, q in by_mark.items() if mark in fresh],
        corpus=plan.corpus,
        run_id=plan.run_id,
        status=ReviewStatus.OPEN,
        opened_at=tx.now,
    )


def ask_again(tx: Transaction, corpus: str, run_id: str) -> None:
    """A proposed memory that has come back waits for a person, if it ever did."""
    closed = tx.rows(
        f"""SELECT kind, memory_ids, reason, basis, mark FROM store.reviews
            WHERE corpus = $corpus AND kind IN {_ADMISSIONS} AND memory_ids[1] IN (
                SELECT id FROM store.memories WHERE corpus = $corpus AND status = 'proposed')
            QUALIFY row_number() OVER (
                PARTITION BY memory_ids ORDER BY status <> 'open', opened_at DESC) = 1
                AND status <> 'open'""",
        corpus=corpus,
    )
    columns = ("kind", "memory_ids", "reason", "basis", "mark")
    tx.insert(
        "reviews",
        [dict(zip(columns, row, strict=True), id=new_id()) for row in closed],
        corpus=corpus,
        run_id=run_id,
        status=ReviewStatus.OPEN,
        opened_at=tx.now,
    )


def _mark(tx: Transaction, question: ReviewQuestion) -> str:
    about = sorted(zip(question.memory_ids, question.texts, strict=True))
    plan = question.reason if question.kind is ReviewKind.HELD_PLAN else None
    return tx.home.keyed("question", repr((question.kind.value, about, plan)))


def settle(tx: Transaction, run_id: str, answers: Mapping[str, ReviewStatus]) -> None:
    if answers:
        tx.execute(
            """UPDATE store.reviews r SET status = answer, settled_in = $run_id, settled_at = $now
               FROM (SELECT unnest($ids) AS id, unnest($answers) AS answer) a WHERE a.id = r.id""",
            ids=list(answers),
            answers=[answer.value for answer in answers.values()],
            run_id=run_id,
            now=tx.now,
        )


def lapse(tx: Transaction, run_id: str, gone: Collection[str], reworded: Collection[str]) -> None:
    """Close questions that no longer make sense. Consolidation asks again if it still should."""
    if gone or reworded:
        tx.execute(
            """UPDATE store.reviews SET status = 'lapsed', settled_in = $run_id, settled_at = $now
               WHERE status = 'open' AND (
                   list_has_any(memory_ids, $gone::VARCHAR[])
                   OR kind IN ('conflict', 'rewording')
                      AND list_has_any(memory_ids, $reworded::VARCHAR[]))""",
            run_id=run_id,
            now=tx.now,
            gone=list(gone),
            reworded=list(reworded),
        )


def reverse_run(tx: Transaction, run_id: str, undo_id: str) -> None:
    """Withdraw what a run asked, and reopen what it settled where the memories are back."""
    tx.execute(
        """UPDATE store.reviews SET status = 'undone', settled_in = $undo_id, settled_at = $now
           WHERE run_id = $run_id AND status = 'open'""",
        run_id=run_id,
        undo_id=undo_id,
        now=tx.now,
    )
    tx.execute(
        """UPDATE store.reviews SET status = 'open', settled_in = NULL, settled_at = NULL
           WHERE settled_in = $run_id AND kind <> 'held_plan' AND id NOT IN (
               SELECT review FROM (SELECT id AS review, unnest(memory_ids) AS id FROM store.reviews)
               ANTI JOIN store.memories USING (id))""",
        run_id=run_id,
    )
    tx.execute("DELETE FROM store.dismissals WHERE run_id = $run_id", run_id=run_id)


class Dismissed:
    """The marks of a corpus, as `rules.marks` makes them. They are stored as keyed hashes."""

    def __init__(self, tx: Transaction, corpus: str) -> None:
        self._home = tx.home
        query = "SELECT mark FROM store.dismissals WHERE corpus = $corpus"
        self._marks = frozenset(tx.column(query, corpus=corpus))

    def __contains__(self, mark: object) -> bool:
        return bool(self._marks) and self._home.keyed("mark", str(mark)) in self._marks


def undismiss(tx: Transaction, corpus: str, marks: Iterable[str]) -> None:
    if tx.value("SELECT count(*) FROM store.dismissals WHERE corpus = $corpus", corpus=corpus):
        tx.execute(
            """DELETE FROM store.dismissals
               WHERE corpus = $corpus AND mark IN (SELECT unnest($marks::VARCHAR[]))""",
            corpus=corpus,
            marks=[tx.home.keyed("mark", mark) for mark in marks],
        )


def dismiss(tx: Transaction, plan: Plan, marks: Iterable[str]) -> None:
    rows = [{"mark": tx.home.keyed("mark", mark)} for mark in set(marks)]
    tx.insert("dismissals", rows, corpus=plan.corpus, run_id=plan.run_id)
