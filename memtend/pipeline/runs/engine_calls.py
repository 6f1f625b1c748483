"""Calling the engine in groups, and committing what each group cost and bought."""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from memtend.engines.call_budget import CallBudget
from memtend.engines.prices import pricer
from memtend.errors import InputError, MemtendError
from memtend.pipeline.runs.run import Run
from memtend.pipeline.runs.workers import ThisProcess, Workers
from memtend.privacy.metadata import redacted_tags
from memtend.rules.spend import allowance_left
from memtend.schemas.batch import Batch
from memtend.schemas.run import Reply
from memtend.schemas.summary import Summary, Transcript
from memtend.schemas.verdict import JudgeBatch
from memtend.store.tables import model_calls, tombstones

Item = TypeVar("Item", Transcript, Summary, JudgeBatch)
Result = TypeVar("Result")

_WRITTEN_BY_THE_MODEL = ("text", "reason", "project")


@dataclass(frozen=True)
class SeenByModel:
    """What the model sees along with one item."""

    # The ids and hashes by which erasure finds the reply.
    lineage: Collection[str]
    # For the second gate.
    removed: frozenset[str] = frozenset()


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
        _open_budgets(run, wave)
        try:
            wave = workers.map(work, wave)
        finally:
            _record(run, batch, [group.budget for group in wave], seen)
        for group in wave:
            if group.error:
                raise group.error
            results += group.results
    return results


def work(group: CallGroup[Item, Result]) -> CallGroup[Item, Result]:
    try:
        group.results = group.method(group.items, group.budget)
    except MemtendError as error:
        group.error = error
    group.items = ()
    return group


def _open_budgets(run: Run, wave: Sequence[CallGroup[Any, Any]]) -> None:
    model, spend = run.policy.model, run.policy.spend
    if not model.name:
        return
    if (spend.run.usd or spend.day.usd) and not pricer(model):
        raise InputError(
            f"A dollar cap is set, but the price of {model.name} is unknown. Set model.price, "
            "or cap calls or tokens."
        )
    with run.real_store.read() as tx:
        name = run.corpus.name
        left = allowance_left(
            spend, model_calls.spent_by_run(tx, run.id), model_calls.spent_today(tx, name)
        )
        for part, group in enumerate(wave):
            paid = model_calls.replies(tx, name, [item.key for item in group.items])
            group.budget = CallBudget(
                left.share(part, len(wave)),
                {r.request: r.body for r in paid if r.body},
                run.resources.wait_for_turn,
            )


def _record(
    run: Run, batch: Batch, budgets: Sequence[CallBudget], seen: Mapping[str, SeenByModel]
) -> None:
    calls = [call for budget in budgets for call in budget.calls]
    if not calls:
        return
    bought = [_redacted(run, r, seen[r.topic].removed) for budget in budgets for r in budget.bought]
    with run.real_store.write() as tx:
        model_calls.record_calls(tx, run.id, run.corpus.name, calls)
        if tombstones.epoch(tx, run.corpus.name) == batch.epoch:
            lineages = {reply.topic: seen[reply.topic].lineage for reply in bought}
            model_calls.keep_replies(tx, run.corpus.name, bought, lineages)


def _redacted(run: Run, reply: Reply, removed: frozenset[str]) -> Reply:
    """A cached reply is stored text like any other, so it passes the second gate too."""

    def redacted(fields: dict[str, Any]) -> dict[str, Any]:
        written = {name: fields[name] for name in _WRITTEN_BY_THE_MODEL if fields.get(name)}
        if fields.get("tech"):
            fields["tech"] = redacted_tags(fields["tech"], run.redactor)
        return fields | {name: run.redactor.text(text, removed) for name, text in written.items()}

    return reply.but(body=reply.body and json.dumps(json.loads(reply.body, object_hook=redacted)))
