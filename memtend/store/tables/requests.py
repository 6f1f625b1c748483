"""The runs that carried out clients' requests, by which a retry is known."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from memtend.schemas.base import in_utc
from memtend.schemas.memory import Memory
from memtend.schemas.run import RunStatus
from memtend.store.database import Transaction
from memtend.store.tables import audit

REMEMBERED_FOR = timedelta(days=1)


def record(tx: Transaction, corpus: str, runs: Iterable[tuple[str, str, str, str | None]]) -> None:
    rows = [dict(zip(("id", "flow", "actor", "request"), run, strict=True)) for run in runs]
    tx.insert(
        "runs",
        rows,
        corpus=corpus,
        status=RunStatus.COMPLETED,
        started_at=tx.now,
        finished_at=tx.now,
    )


def carried_out(tx: Transaction, keys: Collection[str]) -> dict[str, Memory | None]:
    """The memory that each of these requests left, or None where it has been erased."""
    if not keys:
        return {}
    runs = tx.rows(
        """SELECT request, id, started_at FROM store.runs
           WHERE started_at > $since AND request IN (SELECT unnest($keys::VARCHAR[]))""",
        since=tx.now - REMEMBERED_FOR,
        keys=keys,
    )
    entries = {key: audit.of_request(tx, run, in_utc(moment)) for key, run, moment in runs}
    return {key: found[0].after or found[0].before for key, found in entries.items() if found}
