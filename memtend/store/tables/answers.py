"""Answers to reviews: recording them, and taking them back or giving them again with an undo."""

from memtend.schemas.plan import Plan
from memtend.store.database import Transaction

_GIVE = """
    UPDATE store.reviews r
    SET status = answer, is_final = a.is_final, settled_in = a.run_id, settled_at = $now
    FROM store.answers a WHERE a.run_id = $run_id AND review_id = r.id
      AND status IN ('open', 'lapsed') AND review_id IN (SELECT unnest($ids::VARCHAR[]))"""


def record(tx: Transaction, plan: Plan) -> None:
    """An answer that changes nothing is final: the person is content with things as they are."""
    given = [
        {"review_id": review_id, "answer": answer, "is_final": not step.changes}
        for step in plan.steps
        if not step.refusal
        for review_id, answer in step.settles.items()
    ]
    if given:
        tx.insert("answers", given, run_id=plan.run_id, corpus=plan.corpus)
        tx.execute(_GIVE, run_id=plan.run_id, now=tx.now, ids=[row["review_id"] for row in given])


def reviews_of(tx: Transaction, run_id: str) -> list[str]:
    return tx.column("SELECT review_id FROM store.answers WHERE run_id = $id", id=run_id)


def follow_reversals(tx: Transaction, run_id: str) -> None:
    """An answer holds while a step of its run on the same memories does, or else the run itself."""
    holding = tx.column(
        """SELECT review_id
           FROM (SELECT review_id, unnest(memory_ids) AS memory_id FROM store.answers a
                 JOIN store.reviews r ON r.id = review_id WHERE a.run_id = $run_id)
           LEFT JOIN (SELECT memory_id, step FROM store.audit WHERE run_id = $run_id)
               USING (memory_id)
           LEFT JOIN (SELECT DISTINCT target_step AS step, true AS is_reversed FROM store.reversals
                      WHERE target_id = $run_id AND in_force) USING (step)
           GROUP BY review_id
           HAVING if(count(step) > 0, count(step) > count(is_reversed), NOT EXISTS (
               FROM store.reversals WHERE target_id = $run_id AND target_step = 0 AND in_force))""",
        run_id=run_id,
    )
    tx.execute(
        """UPDATE store.reviews SET status = 'lapsed', is_final = false
           WHERE settled_in = $run_id AND status <> 'lapsed'
             AND id NOT IN (SELECT unnest($ids::VARCHAR[]))""",
        run_id=run_id,
        ids=holding,
    )
    tx.execute(_GIVE, run_id=run_id, now=tx.now, ids=holding)
