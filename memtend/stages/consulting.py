"""Consulting the engine in groups, and committing what each group cost and bought."""

import json
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from memtend.engines.prices import pricer
from memtend.engines.tab import Tab
from memtend.errors import InputError, MemtendError
from memtend.rules.spend import allowance_left
from memtend.schemas.run import Reply
from memtend.schemas.summary import Summary, Transcript
from memtend.schemas.verdict import Docket
from memtend.stages.run import Run, ThisProcess, Workers
from memtend.warehouse import ledger, tombstones

Item = TypeVar("Item", Transcript, Summary, Docket)
Result = TypeVar("Result")

_WRITTEN_BY_THE_MODEL = ("text", "reason", "project")


@dataclass(frozen=True)
class Exposure:
    """What the model sees along with one item."""

    # The ids and hashes by which erasure finds the reply.
    lineage: Collection[str]
    # For the second gate.
    removed: frozenset[str] = frozenset()


@dataclass
class Consultation(Generic[Item, Result]):
    """One group's work. It travels to a worker and back, so an error is a value in it."""

    method: Callable[[Sequence[Item], Tab], Sequence[Result]]
    items: Sequence[Item]
    tab: Tab = field(default_factory=Tab)
    results: Sequence[Result] = ()
    error: MemtendError | None = None


def consult(
    run: Run,
    method: Callable[[Sequence[Item], Tab], Sequence[Result]],
    items: Sequence[Item],
    exposures: Mapping[str, Exposure],
    workers: Workers = ThisProcess(),  # noqa: B008
) -> list[Result]:
    size = max(1, min(run.engine.group_size, math.ceil(len(items) / workers.count)))
    groups = [Consultation(method, items[at : at + size]) for at in range(0, len(items), size)]
    results: list[Result] = []
    for start in range(0, len(groups), workers.count):
        wave = groups[start : start + workers.count]
        _open_tabs(run, wave)
        try:
            wave = workers.map(work, wave)
        finally:
            _settle(run, [group.tab for group in wave], exposures)
        for group in wave:
            if group.error:
                raise group.error
            results += group.results
    return results


def work(group: Consultation[Item, Result]) -> Consultation[Item, Result]:
    try:
        group.results = group.method(group.items, group.tab)
    except MemtendError as error:
        group.error = error
    group.items = ()
    return group


def _open_tabs(run: Run, wave: Sequence[Consultation[Any, Any]]) -> None:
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
        left = allowance_left(spend, ledger.spent_by_run(tx, run.id), ledger.spent_today(tx, name))
        for part, group in enumerate(wave):
            paid = ledger.replies(tx, name, [item.key for item in group.items])
            group.tab = Tab(
                left.share(part, len(wave)), {r.request: r.body for r in paid if r.body}, run.pace
            )


def _settle(run: Run, tabs: Sequence[Tab], exposures: Mapping[str, Exposure]) -> None:
    calls = [call for tab in tabs for call in tab.calls]
    if not calls:
        return
    bought = [_gated(run, r, exposures[r.topic].removed) for tab in tabs for r in tab.bought]
    with run.real_store.write() as tx:
        ledger.record_calls(tx, run.id, run.corpus.name, calls)
        if tombstones.epoch(tx, run.corpus.name) == run.epoch:
            lineages = {reply.topic: exposures[reply.topic].lineage for reply in bought}
            ledger.keep_replies(tx, run.corpus.name, bought, lineages)


def _gated(run: Run, reply: Reply, removed: frozenset[str]) -> Reply:
    """A cached reply is stored text like any other, so it passes the second gate too."""

    def redacted(fields: dict[str, Any]) -> dict[str, Any]:
        written = {name: fields[name] for name in _WRITTEN_BY_THE_MODEL if fields.get(name)}
        return fields | {name: run.redactor.text(text, removed) for name, text in written.items()}

    return reply.but(body=reply.body and json.dumps(json.loads(reply.body, object_hook=redacted)))
