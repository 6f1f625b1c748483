"""Forget: enforcing a corpus's forgetting policy and its retention."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from memtend.home import Home
from memtend.pipeline import indexing
from memtend.pipeline.apply import blocked_by_held_plan, hand_over
from memtend.pipeline.publish import compact
from memtend.pipeline.runs import embedding
from memtend.pipeline.runs.run import Run
from memtend.publish.backlog import usable_index
from memtend.rules.corpus_gates import require_enabled
from memtend.rules.forgetting import ForgetDecision, decisions, overfull_cores
from memtend.schemas.counts import Forgotten
from memtend.schemas.memory import Priority
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.policy import Forgetting
from memtend.schemas.run import Pass
from memtend.store import retention
from memtend.store.database import Store, Transaction
from memtend.store.queries import forgetting
from memtend.store.tables import batches, corpora, memories, tombstones
from memtend.store.tables.reviews import Dismissed

_BY_AGE = (Operation.EXPIRE, Operation.DECAY)


def forget(run: Run) -> Forgotten:
    """Expiry is a plan of its own, so that evictions which are held cannot hold it up."""
    name, policy = run.corpus.name, run.policy.forgetting
    removed = {} if run.is_dry else _enforce_retention(run)
    _score_newcomers(run.store, name)
    with run.store.read() as tx:
        require_enabled(corpora.get(tx, name))
        epoch = tombstones.epoch(tx, name)
        steps, findings = due_steps(tx, name, policy, tx.now)
    run.report.note(*findings)
    by_age = tuple(step for step in steps if step.changes[0].operation in _BY_AGE)
    by_size = tuple(step for step in steps if step.changes[0].operation not in _BY_AGE)
    if by_size and blocked_by_held_plan(run, [Pass.CURATE, Pass.FORGET]):
        by_size = ()

    plans = []
    for part in filter(None, (by_age, by_size)):
        with run.store.write(published=False) as tx:
            tombstones.require_epoch(tx, name, epoch)
            batch = batches.begin(tx, run.id, name)
            plans.append(hand_over(tx, batch.id, run.plan().but(steps=part), {}))
    return Forgotten(due=len(steps), past_retention=sum(removed.values()), plans=tuple(plans))


def _enforce_retention(run: Run) -> dict[str, int]:
    with run.store.write() as tx:
        removed = retention.enforce(tx, run.corpus.name, run.policy.forgetting, tx.now)
    if removed:
        run.store.rewrite()
        indexing.catch_up(run.store, run.corpus.name)
        compact(run.home, tolerated=0)
    return removed


def _score_newcomers(store: Store, name: str) -> None:
    """What is published has its score, so only what the index lacks is looked at."""
    with store.read() as tx:
        index = usable_index(tx, name, store.home.policy(name).embedding.model)
        ids = memories.with_subject_changed_after(tx, name, index.audit_seq if index else 0)
    embedding.score_memories(store, name, ids)


def due_to_go(run: Run) -> set[str]:
    """The memories that the policy would remove now."""
    _score_newcomers(run.store, run.corpus.name)
    with run.store.read() as tx:
        steps, _ = due_steps(tx, run.corpus.name, run.policy.forgetting, tx.now)
    return {change.memory.id for step in steps for change in step.changes if not change.after}


def forecast(home: Home, name: str, moment: datetime) -> tuple[list[Change], dict[str, int]]:
    """What the policy and retention would have removed by then, if nothing were used meanwhile."""
    policy = home.policy(name).forgetting
    _score_newcomers(Store(home), name)
    with Store(home).read() as tx:
        corpora.get(tx, name)
        steps, _ = due_steps(tx, name, policy, moment)
        # A reading transaction is never committed, so this only counts.
        return [c for step in steps for c in step.changes], retention.enforce(
            tx, name, policy, moment
        )


def due_steps(
    tx: Transaction, name: str, policy: Forgetting, now: datetime
) -> tuple[list[Step], list[str]]:
    facts, others = forgetting.at_risk(tx, name, policy, now)
    cores = overfull_cores(facts, policy)
    findings = []
    movable = [memory.id for core in cores for memory in core if not memory.spared]
    consolidation_is_due = bool(movable and memories.count_unjudged(tx, name, among=movable))
    budget = f"its budget of {policy.core_tokens:,} tokens"
    if consolidation_is_due:
        findings.append(f"The core is over {budget}. Run `memtend consolidate`, then forget.")
    if any(sum(m.tokens for m in core if m.spared) > policy.core_tokens for core in cores):
        findings.append(f"Protected and disputed memories alone put the core over {budget}.")
    dismissed = Dismissed(tx, name) if facts else ()
    chosen = decisions(facts, policy, dismissed, demote=not consolidation_is_due, not_given=others)
    return list(_carried_out(tx, chosen, now)), findings


def _carried_out(
    tx: Transaction, chosen: Sequence[ForgetDecision], now: datetime
) -> Iterator[Step]:
    found = memories.by_id(tx, [decision.memory_id for decision in chosen]) if chosen else {}
    for decision in chosen:
        before = found[decision.memory_id]
        # Demoted, it starts an ordinary memory's time to live instead of expiring at once.
        demoted = before.but(priority=Priority.PREFERENCE, renewed_at=now)
        after = demoted if decision.operation is Operation.DEMOTE else None
        change = Change(
            operation=decision.operation, before=before, after=after, reason=decision.reason
        )
        yield Step(changes=(change,))
