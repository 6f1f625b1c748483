"""A change that a person or an agent makes: a run with no flow, through the one write path."""

import getpass
from collections.abc import Iterable

from memtend.schemas.memory import new_id
from memtend.schemas.plan import Outcome, Plan, Step
from memtend.schemas.run import RunRecord, RunStatus, RunSummary
from memtend.store.apply import apply
from memtend.store.database import Transaction
from memtend.store.tables import runs


def local_user() -> str:
    try:
        return f"user:{getpass.getuser()}"
    except (KeyError, OSError):  # Containers often run under a user id that has no name.
        return "user"


class ManualRun:
    def __init__(self, corpus: str, flow: str, actor: str) -> None:
        self.run_id = new_id()
        self._corpus, self._flow, self._actor = corpus, flow, actor
        self._started = False

    def start(self, tx: Transaction) -> None:
        if not self._started:
            self._started = True
            record = RunRecord(
                id=self.run_id,
                corpus=self._corpus,
                flow=self._flow,
                actor=self._actor,
                status=RunStatus.COMPLETED,
                started_at=tx.now,
                finished_at=tx.now,
            )
            runs.start(tx, record)

    def apply(self, tx: Transaction, steps: Iterable[Step], *, approved: bool = True) -> Outcome:
        self.start(tx)
        plan = Plan(run_id=self.run_id, corpus=self._corpus, actor=self._actor, steps=tuple(steps))
        outcome = apply(tx, plan, tx.home.policy(self._corpus).loss_guard, approved=approved)
        if outcome.held_because:
            runs.finish(tx, self.run_id, RunStatus.HELD)
        return outcome

    def summary(self, tx: Transaction, *findings: str) -> RunSummary:
        return runs.summarise(tx, self.run_id).but(findings=findings)
