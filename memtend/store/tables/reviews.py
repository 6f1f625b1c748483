"""The review queue, and the marks of proposals that people have dismissed."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from memtend.errors import NotFoundError
from memtend.rules.questions import out_of_step
from memtend.schemas.memory import new_id
from memtend.schemas.plan import Operation, Plan
from memtend.schemas.review import Review, ReviewKind, ReviewQuestion, ReviewStatus, StoredReview
from memtend.store.connection import AMONG_IDS
from memtend.store.database import Transaction
from memtend.store.tables import answers, memories

# Nothing in it changes once a review has been opened, so the queue keeps its order.
ORDER = "kind <> 'held_plan', opened_at, recalls DESC, kind <> 'conflict', id"

_AS_CLOSED = "settled_at NULLS LAST, opened_at, id"
_ABOUT_ANY = """id IN (
    SELECT id FROM (SELECT id, unnest(memory_ids) AS memory_id FROM store.reviews)
    WHERE memory_id IN (SELECT unnest($ids::VARCHAR[])))"""


def queue(tx: Transaction, corpus: str | None = None) -> list[Review]:
    """Open reviews: held plans, then the oldest. Of one age, those on the most-used memories."""
    query = f"""FROM store.reviews WHERE status = 'open' AND corpus = coalesce($corpus, corpus)
                ORDER BY {ORDER}"""
    return tx.models(Review, query, corpus=corpus)


def every(tx: Transaction) -> list[StoredReview]:
    """In the order in which they were closed, and then the open ones."""
    return tx.models(StoredReview, f"FROM store.reviews ORDER BY {_AS_CLOSED}")


def get(tx: Transaction, review_id: str) -> StoredReview:
    if found := tx.models(StoredReview, "FROM store.reviews WHERE id = $id", id=review_id):
        return found[0]
    raise NotFoundError(f"There is no review {review_id!r}. See `memtend review list`.")


def open_about(tx: Transaction, memory_ids: Collection[str]) -> list[Review]:
    query = f"FROM store.reviews WHERE status = 'open' AND {_ABOUT_ANY} ORDER BY {ORDER}"
    return tx.models(Review, query, ids=list(memory_ids))


def open_among(tx: Transaction, review_ids: Collection[str]) -> set[str]:
    query = f"SELECT id FROM store.reviews WHERE id {AMONG_IDS} AND status = 'open'"
    return set(tx.column(query, ids=review_ids)) if review_ids else set()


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
    by_mark = {_mark_of_question(tx, question): question for question in questions}
    asked = tx.column(
        """SELECT mark FROM store.reviews WHERE mark IN (SELECT unnest($marks))
           AND status <> 'lapsed' AND (status <> 'undone' OR kind <> 'conflict')""",
        marks=list(by_mark),
    )
    fresh = {mark: by_mark[mark] for mark in by_mark.keys() - set(asked)}
    recalls = dict(
        tx.rows(
            """SELECT memory_id, recalls FROM store.uses
               WHERE memory_id IN (SELECT unnest($ids::VARCHAR[]))""",
            ids=[i for question in fresh.values() for i in question.memory_ids],
        )
    )
    tx.insert(
        "reviews",
        [
            dict(q, id=new_id(), mark=mark, recalls=sum(recalls.get(i, 0) for i in q.memory_ids))
            for mark, q in fresh.items()
        ],
        corpus=plan.corpus,
        run_id=plan.run_id,
        status=ReviewStatus.OPEN,
        is_final=False,
        opened_at=tx.now,
    )


def follow(tx: Transaction, plan: Plan) -> None:
    """Record what a plan answers and asks, once its memories have been written."""
    questions = [step.question for step in plan.steps if step.question and not step.refusal]
    answers.record(tx, plan)
    _keep_in_step(tx, plan.run_id, _may_have_reviews(plan))
    ask(tx, plan, questions)
    _keep_in_step(tx, plan.run_id, {i for question in questions for i in question.memory_ids})


def follow_undo(tx: Transaction, run_id: str, undo_id: str) -> None:
    """Withdraw what a run asked and answered as far as it is undone, and no further.

    A conflict that it found is there whoever found it, so that stays. One that a rewording only
    handed on to the new text goes with the rewording.
    """
    answers.follow_reversals(tx, run_id)
    tx.execute(
        """UPDATE store.reviews r
           SET status = if(run.status = 'undone', 'undone', 'lapsed'), settled_in = $undo_id,
               settled_at = $now
           FROM store.runs run WHERE run.id = $run_id AND r.run_id = $run_id
           AND (kind IN ('core', 'rewording') OR kind = 'conflict' AND flow = 'review')
           AND if(run.status = 'undone', r.status IN ('open', 'lapsed'), r.status = 'undone')""",
        run_id=run_id,
        undo_id=undo_id,
        now=tx.now,
    )
    concerned = tx.column(
        "SELECT unnest(memory_ids) FROM store.reviews WHERE $run_id IN (run_id, settled_in)",
        run_id=run_id,
    )
    _keep_in_step(tx, undo_id, concerned)


def let_both_stand(tx: Transaction, memory_id: str, others: Collection[str]) -> None:
    tx.execute(
        """UPDATE store.reviews SET is_final = true
           WHERE kind = 'conflict' AND list_contains(memory_ids, $id)
             AND list_has_any(memory_ids, $others::VARCHAR[])""",
        id=memory_id,
        others=list(others),
    )


def _may_have_reviews(plan: Plan) -> set[str]:
    """What is added by hand or by a client has a new id. A run may learn one under its old id."""
    changes = [change for change in plan.changes if change.operation is not Operation.CONFIRM]
    only_adds = all(change.operation is Operation.CREATE for change in changes)
    return set() if only_adds and not plan.is_automatic else {c.memory.id for c in changes}


def _keep_in_step(tx: Transaction, run_id: str, memory_ids: Collection[str]) -> None:
    query = f"FROM store.reviews WHERE {_ABOUT_ANY} ORDER BY {_AS_CLOSED}"
    asked = tx.models(StoredReview, query, ids=list(memory_ids)) if memory_ids else []
    if not asked:
        return
    about = memories.by_id(tx, {i for review in asked for i in review.memory_ids})
    marks = {
        review.id: _mark(tx, review.kind, {i: about[i].text for i in review.memory_ids})
        for review in asked
        if about.keys() >= set(review.memory_ids)
    }
    due = out_of_step(asked, about, lambda review: marks[review.id] == review.mark)
    if due:
        tx.execute(
            """UPDATE store.reviews r SET status = due, is_final = false,
                   settled_in = if(due = 'open', NULL, $run_id),
                   settled_at = if(due = 'open', NULL, $now)
               FROM (SELECT unnest($ids) AS id, unnest($due) AS due) d WHERE d.id = r.id""",
            ids=list(due),
            due=[status.value for status in due.values()],
            run_id=run_id,
            now=tx.now,
        )
    still_open = (r for r in asked if due.get(r.id, r.status) is ReviewStatus.OPEN)
    if reworded := {r.id: marks[r.id] for r in still_open if marks[r.id] != r.mark}:
        # The question is now about the new text. A proposal was made for the old one.
        tx.execute(
            """UPDATE store.reviews r SET mark = new, proposal = NULL
               FROM (SELECT unnest($ids) AS id, unnest($marks) AS new) n WHERE n.id = r.id""",
            ids=list(reworded),
            marks=list(reworded.values()),
        )


def _mark_of_question(tx: Transaction, question: ReviewQuestion) -> str:
    texts = dict(zip(question.memory_ids, question.texts, strict=True))
    plan = question.reason if question.kind is ReviewKind.HELD_PLAN else None
    return _mark(tx, question.kind, texts, plan)


def _mark(
    tx: Transaction, kind: ReviewKind, texts: Mapping[str, str], plan: str | None = None
) -> str:
    return tx.home.keyed("question", repr((kind.value, sorted(texts.items()), plan)))


class Dismissed:
    """The marks of a corpus, as `rules.marks` makes them. They are stored as keyed hashes."""

    def __init__(self, tx: Transaction, corpus: str) -> None:
        self._home = tx.home
        query = """SELECT mark FROM store.dismissals WHERE corpus = $corpus
                   AND run_id NOT IN (SELECT id FROM store.runs WHERE status = 'undone')"""
        self._marks = frozenset(tx.column(query, corpus=corpus))

    def __bool__(self) -> bool:
        return bool(self._marks)

    def __contains__(self, mark: object) -> bool:
        return bool(self) and self._home.keyed("mark", str(mark)) in self._marks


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
