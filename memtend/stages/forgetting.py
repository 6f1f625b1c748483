"""Forget: enforcing a corpus's forgetting policy and its retention."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from memtend.home import Home
from memtend.rules.forgetting import Fate, fates, overfull_cores
from memtend.schemas.memory import Priority
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.policy import Forgetting
from memtend.schemas.run import Pass
from memtend.stages.applying import Proposal, blocked_by_held_plan
from memtend.stages.run import Run
from memtend.warehouse import corpora, memories, retention
from memtend.warehouse.reviews import Dismissed
from memtend.warehouse.store import Store, Transaction

_BY_AGE = (Operation.EXPIRE, Operation.DECAY)


def proposals(run: Run) -> Iterator[Proposal]:
    """Expiry is a plan of its own, so that evictions which are held cannot hold it up."""
    with run.store.read() as tx:
        run.begin_batch(tx)
        steps, findings = due_steps(tx, run.corpus.name, run.policy.forgetting, tx.now)
    run.findings += findings
    by_age = tuple(step for step in steps if step.changes[0].operation in _BY_AGE)
    by_size = tuple(step for step in steps if step.changes[0].operation not in _BY_AGE)
    if by_age:
        yield Proposal(run.plan().but(steps=by_age))
    if by_size and not blocked_by_held_plan(run, [Pass.CURATE, Pass.FORGET]):
        yield Proposal(run.plan().but(steps=by_size))


def enforce_retention(run: Run) -> None:
    if run.is_dry:
        return
    with run.store.write() as tx:
        removed = retention.enforce(tx, run.corpus.name, run.policy.forgetting, tx.now)
    if removed:
        run.store.rewrite()


def forecast(home: Home, name: str, moment: datetime) -> tuple[list[Change], dict[str, int]]:
    """What the policy and retention would have removed by then, if nothing were used meanwhile."""
    policy = home.policy(name).forgetting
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
    standings = memories.standings(tx, name, now)
    cores = overfull_cores(standings, policy)
    findings = []
    waiting = set(memories.unjudged(tx, name)) if cores else set()
    consolidation_is_due = any(m.id in waiting and not m.spared for core in cores for m in core)
    budget = f"its budget of {policy.core_tokens:,} tokens"
    if consolidation_is_due:
        findings.append(f"The core is over {budget}. Run `memtend consolidate`, then forget.")
    if any(sum(m.tokens for m in core if m.spared) > policy.core_tokens for core in cores):
        findings.append(f"Protected and disputed memories alone put the core over {budget}.")
    doomed = fates(standings, policy, Dismissed(tx, name), demote=not consolidation_is_due)
    return list(_carried_out(tx, doomed, now)), findings


def _carried_out(tx: Transaction, doomed: Sequence[Fate], now: datetime) -> Iterator[Step]:
    found = memories.by_id(tx, [fate.memory_id for fate in doomed]) if doomed else {}
    for fate in doomed:
        before = found[fate.memory_id]
        # Demoted, it starts an ordinary memory's time to live instead of expiring at once.
        demoted = before.but(priority=Priority.PREFERENCE, renewed_at=now)
        after = demoted if fate.operation is Operation.DEMOTE else None
        change = Change(operation=fate.operation, before=before, after=after, reason=fate.reason)
        yield Step(changes=(change,))
