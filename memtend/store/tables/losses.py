"""Recent losses that no person has reviewed, for the loss guard."""

from collections.abc import Sequence
from datetime import timedelta

from memtend.rules.loss import Loss, excessive_loss, losses_of, tokens_that_bear
from memtend.schemas.plan import Plan
from memtend.schemas.policy import LossGuard
from memtend.store.database import Transaction
from memtend.store.tables import memories


def weigh(tx: Transaction, plan: Plan, guard: LossGuard) -> tuple[list[Loss], str | None]:
    """The plan's losses, and why they need a person's approval if they do."""
    losses = losses_of(plan, tx.home.subject_hash)
    if not losses:
        return [], None
    recent = tx.models(
        Loss,
        "FROM store.losses WHERE corpus = $corpus AND lost_at > $since",
        corpus=plan.corpus,
        since=tx.now - timedelta(days=guard.window_days),
    )
    subjects = {change.memory.subject for change in plan.changes}
    held = {
        tx.home.subject_hash(subject): tokens
        for subject, tokens in memories.tokens_by_subject(tx, plan.corpus, subjects).items()
    }
    in_all = memories.tokens(tx, plan.corpus, enough=tokens_that_bear([*losses, *recent], guard))
    return losses, excessive_loss(losses, recent, in_all, held, guard)


def record(tx: Transaction, plan: Plan, losses: Sequence[Loss]) -> None:
    tx.insert("losses", losses, corpus=plan.corpus, run_id=plan.run_id, lost_at=tx.now)


def mark_reviewed(tx: Transaction, corpus: str) -> None:
    tx.execute("DELETE FROM store.losses WHERE corpus = $corpus", corpus=corpus)


def reverse_run(tx: Transaction, run_id: str) -> None:
    tx.execute("DELETE FROM store.losses WHERE run_id = $run_id", run_id=run_id)
