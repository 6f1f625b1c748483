"""Which steps of which runs are undone. Step 0 stands for the run itself."""

from collections.abc import Sequence

from memtend.schemas.plan import AuditEntry
from memtend.store.database import Transaction

_REVERSED = "SELECT target_step FROM store.reversals WHERE target_id = $id AND in_force"


def entries_in_force(tx: Transaction, run_id: str) -> list[AuditEntry]:
    query = f"""SELECT * REPLACE (before::JSON AS before, after::JSON AS after) FROM store.audit
                WHERE run_id = $id AND step NOT IN ({_REVERSED}) ORDER BY seq"""
    return tx.models(AuditEntry, query, id=run_id)


def target_of(tx: Transaction, undo_id: str) -> str | None:
    query = "SELECT target_id FROM store.reversals WHERE run_id = $id LIMIT 1"
    run_id: str | None = tx.value(query, id=undo_id)
    return run_id


def record(
    tx: Transaction,
    corpus: str,
    undo_id: str,
    run_id: str,
    reversed_steps: Sequence[int],
    needless_steps: Sequence[int],
) -> str:
    """Mark a run as undone, and what that run had undone as in force again, and so on back.

    `reversed_steps` are in the order of the undo's own. Returns the run that all of it began with.
    """
    own = tx.column(
        "SELECT DISTINCT step FROM store.audit WHERE run_id = $id ORDER BY 1", id=undo_id
    )
    pairs = [*zip(own, reversed_steps, strict=True), *((0, step) for step in (0, *needless_steps))]
    tx.insert(
        "reversals",
        [{"step": step, "target_step": target} for step, target in pairs],
        run_id=undo_id,
        corpus=corpus,
        target_id=run_id,
        in_force=True,
    )
    _mark(tx, run_id)
    while earlier := target_of(tx, run_id):
        _mark(tx, run_id := earlier)
    return run_id


def _mark(tx: Transaction, run_id: str) -> None:
    tx.execute(
        f"UPDATE store.reversals SET in_force = step NOT IN ({_REVERSED}) WHERE run_id = $id",
        id=run_id,
    )
    tx.execute(
        f"""UPDATE store.runs SET status_before_undo = own_status, status = CASE
                WHEN NOT EXISTS ({_REVERSED}) THEN own_status
                WHEN EXISTS (FROM store.audit WHERE run_id = $id AND step NOT IN ({_REVERSED}))
                    THEN 'partly_undone'
                ELSE 'undone' END
            FROM (SELECT coalesce(status_before_undo, nullif(status, 'undone'), 'completed')
                      AS own_status FROM store.runs WHERE id = $id)
            WHERE id = $id""",
        id=run_id,
    )
