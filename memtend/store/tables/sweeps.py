"""What the sweep reads and records: backlogs, and its own last visit."""

from memtend.schemas.base import in_utc
from memtend.schemas.policy import Forgetting
from memtend.schemas.run import Pass, RunStatus
from memtend.schemas.status import Backlog
from memtend.store.database import Transaction
from memtend.store.queries import forgetting
from memtend.store.tables import claims, memories, plans


def backlog(tx: Transaction, corpus: str) -> Backlog:
    latest = tx.rows(
        """SELECT flow, status, max(started_at) AS started FROM store.runs
           WHERE corpus = $corpus AND list_contains($flows, flow) AND status <> 'planned'
           GROUP BY ALL ORDER BY started""",
        corpus=corpus,
        flows=list(Pass),
    )
    started = {flow: in_utc(moment) for flow, _, moment in latest}
    changed = tx.value(
        """SELECT count(*) > 0 FROM store.audit
           WHERE corpus = $corpus AND recorded_at > coalesce($since::TIMESTAMP, '-infinity')
             AND run_id NOT IN (SELECT id FROM store.runs WHERE flow = 'consolidate')""",
        corpus=corpus,
        since=started.get(Pass.CONSOLIDATE),
    )
    return Backlog(
        conversations=claims.count_due(tx, corpus),
        suggestions=len(memories.suggested(tx, corpus)),
        unjudged=memories.count_unjudged(tx, corpus),
        changed_since_consolidation=changed,
        consolidation_held=bool(plans.held_run(tx, corpus, [Pass.CONSOLIDATE])),
        last_started=started,
        succeeded=frozenset(flow for flow, status, _ in latest if status == RunStatus.COMPLETED),
        running=frozenset(flow for flow, status, _ in latest if status == RunStatus.RUNNING),
    )


def core_is_over_budget(tx: Transaction, corpus: str, policy: Forgetting) -> bool:
    return bool(forgetting.in_overfull_cores(tx, corpus, policy))


def record(tx: Transaction, deployment: str) -> None:
    tx.execute("UPDATE store.state SET swept_at = $now, swept_by = $by", now=tx.now, by=deployment)
