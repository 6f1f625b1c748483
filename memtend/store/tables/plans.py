"""Saved, held, rejected and applied plans."""

from collections.abc import Collection

from memtend.schemas.plan import Plan, PlanStatus
from memtend.schemas.review import ReviewStatus
from memtend.store.database import Transaction


def save(tx: Transaction, plan: Plan, status: PlanStatus) -> None:
    body = None if status is PlanStatus.APPLIED else plan.model_dump_json(exclude_defaults=True)
    known = tx.execute(
        "UPDATE store.plans SET status = $status, body = $body WHERE id = $id",
        id=plan.id,
        status=status,
        body=body,
    )
    if not known:
        tx.execute(
            """INSERT INTO store.plans SELECT $id, $run_id, $corpus, count(*), $status, $body, $now
               FROM store.plans WHERE run_id = $run_id""",
            id=plan.id,
            run_id=plan.run_id,
            corpus=plan.corpus,
            status=status,
            body=body,
            now=tx.now,
        )


def is_applied(tx: Transaction, plan: Plan) -> bool:
    status = tx.value("SELECT status FROM store.plans WHERE id = $id", id=plan.id)
    return bool(status == PlanStatus.APPLIED)


def waiting(tx: Transaction, run_id: str) -> list[Plan]:
    return _with_status(tx, run_id, PlanStatus.SAVED, PlanStatus.HELD)


def rejected(tx: Transaction, run_id: str) -> list[Plan]:
    return _with_status(tx, run_id, PlanStatus.REJECTED)


def were_dropped(tx: Transaction, run_id: str) -> bool:
    query = """SELECT count(*) FROM store.plans
               WHERE run_id = $id AND status IN ('rejected', 'discarded')"""
    return bool(tx.value(query, id=run_id))


def held_run(tx: Transaction, corpus: str, flows: Collection[str]) -> str | None:
    run_id: str | None = tx.value(
        """SELECT run_id FROM store.plans p JOIN store.runs r ON r.id = p.run_id
           WHERE p.corpus = $corpus AND p.status = 'held' AND list_contains($flows, flow)""",
        corpus=corpus,
        flows=list(flows),
    )
    return run_id


def held_runs(tx: Transaction) -> set[str]:
    return set(tx.column("SELECT run_id FROM store.plans WHERE status = 'held'"))


def close_review(tx: Transaction, run_id: str, answer: ReviewStatus) -> None:
    tx.execute(
        """UPDATE store.reviews SET status = $answer, settled_at = $now
           WHERE run_id = $run_id AND kind = 'held_plan' AND status = 'open'""",
        run_id=run_id,
        answer=answer,
        now=tx.now,
    )


def reject(tx: Transaction, run_id: str) -> None:
    """The plans can still be read, until erasure or retention discards them."""
    close_review(tx, run_id, ReviewStatus.REJECTED)
    tx.execute(
        "UPDATE store.plans SET status = 'rejected' WHERE run_id = $run_id AND body IS NOT NULL",
        run_id=run_id,
    )


def discard(tx: Transaction, run_id: str) -> int:
    """Drop a run's unapplied plans. They go together, since each builds on the one before."""
    close_review(tx, run_id, ReviewStatus.LAPSED)
    return tx.execute(
        """UPDATE store.plans SET status = 'discarded', body = NULL
           WHERE run_id = $run_id AND body IS NOT NULL""",
        run_id=run_id,
    )


def _with_status(tx: Transaction, run_id: str, *statuses: PlanStatus) -> list[Plan]:
    bodies = tx.column(
        """SELECT body FROM store.plans
           WHERE run_id = $id AND list_contains($statuses, status) ORDER BY position""",
        id=run_id,
        statuses=[status.value for status in statuses],
    )
    return [Plan.model_validate_json(body) for body in bodies]
