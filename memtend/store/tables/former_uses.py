"""The recall counts of removed memories, so that one that is restored is as it was."""

from memtend.schemas.plan import Operation, Plan
from memtend.store.database import Transaction

_NAMED = "memory_id IN (SELECT unnest($ids::VARCHAR[]))"


def follow(tx: Transaction, plan: Plan) -> None:
    """Call it before the plan's memories are written, which drops the counts of those that go."""
    last = {change.memory.id: change for change in plan.changes}.values()
    if back := [c.memory.id for c in plan.changes if c.operation is Operation.RESTORE]:
        tx.execute(
            f"""INSERT OR IGNORE INTO store.uses BY NAME
                SELECT * EXCLUDE (removed_at) FROM store.former_uses WHERE {_NAMED}""",
            ids=back,
        )
    gone = [c.memory.id for c in last if not c.after and c.operation is not Operation.ERASE]
    if back or gone:
        tx.execute(f"DELETE FROM store.former_uses WHERE {_NAMED}", ids=back + gone)
        tx.execute(
            f"""INSERT INTO store.former_uses BY NAME
                SELECT memory_id, corpus, recalls, last_recalled_at, $now AS removed_at
                FROM store.uses WHERE {_NAMED}""",
            ids=gone,
            now=tx.now,
        )
