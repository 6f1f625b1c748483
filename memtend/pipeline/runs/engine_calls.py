"""Calling the engine in groups, and committing what each group cost and bought."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from memtend.engines.call_budget import CallBudget
from memtend.engines.prices import pricer
from memtend.engines.traffic import Traffic
from memtend.errors import InputError, MemtendError, SpendCapError
from memtend.pipeline.runs.run import Run
from memtend.pipeline.runs.seen import SeenByModel, redacted_reply
from memtend.pipeline.runs.workers import ThisProcess, Workers
from memtend.rules.spend import allowance_left
from memtend.schemas.batch import Batch
from memtend.schemas.summary import Summary, Transcript
from memtend.schemas.verdict import JudgeBatch
from memtend.store.tables import model_calls, provider_batches, tombstones

Item = TypeVar("Item", Transcript, Summary, JudgeBatch)
Result = TypeVar("Result")


@dataclass
class CallGroup(Generic[Item, Result]):
    """One group's work. It travels to a worker and back, so an error is a value in it."""

    method: Callable[[Sequence[Item], CallBudget], Sequence[Result]]
    items: Sequence[Item]
    budget: CallBudget = field(default_factory=CallBudget)
    results: Sequence[Result] = ()
    error: MemtendError | None = None


def call_engine(
    run: Run,
    batch: Batch,
    method: Callable[[Sequence[Item], CallBudget], Sequence[Result]],
    items: Sequence[Item],
    seen: Mapping[str, SeenByModel],
    workers: Workers = ThisProcess(),  # noqa: B008
) -> list[Result]:
    size = max(1, min(run.engine.group_size, math.ceil(len(items) / workers.count)))
    groups = [CallGroup(method, items[at : at + size]) for at in range(0, len(items), size)]
    results: list[Result] = []
    for start in range(0, len(groups), workers.count):
        wave = groups[start : start + workers.count]
        _open_budgets(run, batch, wave)
        try:
            wave = workers.map(work, wave)
        finally:
            _record(run, batch, [group.budget for group in wave], seen)
        for group in wave:
            if group.error:
                raise group.error
            results += group.results
    return results


def order_from_engine(
    run: Run,
    batch: Batch,
    method: Callable[[Sequence[Item], CallBudget], Sequence[Result]],
    items: Sequence[Item],
    seen: Mapping[str, SeenByModel],
) -> list[Result]:
    """The results that replies in the store suffice for. The rest goes to the Batch API."""
    from memtend.pipeline.runs.submitting import submit

    with run.store.read() as tx:
        # The stage may be a retry of one that had submitted them before it failed.
        sent = provider_batches.waiting_among(tx, [item.key for item in items])
    group = CallGroup(method, [item for item in items if item.key not in sent])
    _open_budgets(run, batch, [group])
    group.budget.defers = True
    try:
        work(group)
    finally:
        _record(run, batch, [group.budget], seen)
    if not group.error or isinstance(group.error, SpendCapError):
        submit(run, batch, group.budget.orders, seen)
    if group.error:
        raise group.error
    return list(group.results)


def work(group: CallGroup[Item, Result]) -> CallGroup[Item, Result]:
    try:
        group.results = group.method(group.items, group.budget)
    except MemtendError as error:
        group.error = error
    group.items = ()
    return group


def _open_budgets(run: Run, batch: Batch, wave: Sequence[CallGroup[Any, Any]]) -> None:
    model, spend, name = run.policy.model, run.policy.spend, run.corpus.name
    if not model.name:
        return
    if (spend.run.usd or spend.day.usd) and not pricer(model):
        raise InputError(
            f"A dollar cap is set, but the price of {model.name} is unknown. Set model.price, "
            "or cap calls or tokens."
        )
    with run.real_store.read() as tx:
        # No more of a batch is sent once an erasure has overtaken it.
        tombstones.require_epoch(tx, name, batch.epoch)
        in_run = model_calls.spent_by_run(tx, run.id)
        left = allowance_left(spend, in_run, model_calls.spent_today(tx, name))
        # The run's traffic has counted all of the run's requests, recorded or not.
        run.traffic.allowance = left.plus(in_run)
        for part, group in enumerate(wave):
            paid = model_calls.replies(tx, name, [item.key for item in group.items])
            own = Traffic(model.concurrency, left.share(part, len(wave)))
            group.budget = CallBudget(
                traffic=run.traffic if run.overlaps else own,
                rank=batch.id.number,
                paid={r.request: r.body for r in paid if r.body},
                wait_for_turn=run.resources.wait_for_turn,
            )


def _record(
    run: Run, batch: Batch, budgets: Sequence[CallBudget], seen: Mapping[str, SeenByModel]
) -> None:
    calls = [call for budget in budgets for call in budget.calls]
    if not calls:
        return
    bought = [
        redacted_reply(reply, run.redactor, seen[reply.topic].removed)
        for budget in budgets
        for reply in budget.bought
    ]
    with run.real_store.write() as tx:
        model_calls.record_calls(tx, run.id, run.corpus.name, calls)
        if tombstones.epoch(tx, run.corpus.name) == batch.epoch:
            lineages = {reply.topic: seen[reply.topic].lineage for reply in bought}
            model_calls.keep_replies(tx, run.corpus.name, bought, lineages)
