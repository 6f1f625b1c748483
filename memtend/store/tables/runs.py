"""Runs, and the counts of what they applied."""

from memtend.errors import NotFoundError
from memtend.schemas.run import RunRecord, RunStatus, RunSummary
from memtend.store.database import Transaction
from memtend.store.tables import model_calls


def start(tx: Transaction, run: RunRecord) -> None:
    tx.insert("runs", [run])


def finish(tx: Transaction, run_id: str, status: RunStatus, error: str | None = None) -> None:
    tx.execute(
        """UPDATE store.runs
           SET status = $status, error = $error, finished_at = coalesce(finished_at, $now)
           WHERE id = $id""",
        id=run_id,
        status=status,
        error=error,
        now=tx.now,
    )


def mark_crashed(tx: Transaction, corpus: str) -> list[RunRecord]:
    """Close the runs that never finished. Call it only while holding the corpus's lock."""
    query = "FROM store.runs WHERE corpus = $corpus AND status = 'running'"
    crashed = tx.models(RunRecord, query, corpus=corpus)
    for run in crashed:
        finish(tx, run.id, RunStatus.CRASHED, "Its process died.")
    return crashed


def get(tx: Transaction, run_id: str) -> RunRecord:
    if found := tx.models(RunRecord, "FROM store.runs WHERE id = $id", id=run_id):
        return found[0]
    raise NotFoundError(f"There is no run {run_id!r}. The `runs` view lists them.")


def summarise(tx: Transaction, run_id: str) -> RunSummary:
    def counts(column: str, table: str, where: str = "true") -> dict[str, int]:
        query = f"""SELECT {column}, count(*) FROM store.{table}
                    WHERE run_id = $id AND {where} GROUP BY ALL ORDER BY ALL"""
        return dict(tx.rows(query, id=run_id))

    run = get(tx, run_id)
    return RunSummary(
        run_id=run_id,
        corpus=run.corpus,
        status=run.status,
        conversations=counts("status", "conversations", "status <> 'erased'"),
        # A merge is counted once for each memory that went, not for the survivor too.
        operations=counts("operation", "audit", "(operation <> 'merge' OR memory_delta < 0)"),
        refusals=counts("refusal", "verdicts", "refusal IS NOT NULL"),
        reviews=counts("kind", "reviews"),
        spent=model_calls.spent_by_run(tx, run_id),
    )
