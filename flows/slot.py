"""A flow's hold on its corpus, and its report when it lets go."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from prefect.blocks.system import Secret
from prefect.runtime import flow_run
from pydantic import SecretStr

from memtend.errors import InputError, MemtendError, without_text
from memtend.flows import artifacts, events
from memtend.flows.limits import holding_slot, pace_of
from memtend.flows.scale_out import DaskWorkers
from memtend.home import Home
from memtend.schemas.run import Pass, RunSummary
from memtend.stages.erasing import finish_pending
from memtend.stages.publishing import publish_what_can_be
from memtend.stages.run import Run, running
from memtend.warehouse import corpora, runs
from memtend.warehouse.store import Store


@contextmanager
def corpus_slot(
    root: Path, corpus: str, flow: Pass, *, approve: bool, dry_run: bool
) -> Iterator[Run]:
    home, run = Home(root), None
    finish_pending(home)
    with Store(home).read() as tx:
        corpora.get(tx, corpus)  # A mistyped name gets no limit.
    try:
        with (
            holding_slot(home, corpus),
            running(
                home, corpus, flow, approved=approve, dry=dry_run, prefect_run_id=flow_run.id
            ) as run,
            ExitStack() as cleanup,
        ):
            if flow is not Pass.FORGET:
                _equip(run, cleanup)
            yield run
    except Exception as error:
        publish_what_can_be(home)
        if run:
            _report_failure(run, error)
        raise


def report(summary: RunSummary) -> RunSummary:
    events.announce(summary)
    artifacts.show_run(summary)
    return summary


def _equip(run: Run, cleanup: ExitStack) -> None:
    model = run.policy.model
    run.pace = pace_of(model)
    if model.name and model.api_key_block:
        run.api_key = _secret(model.api_key_block)
    if where := run.policy.scale_out.dask:
        run.workers = DaskWorkers(where, cleanup)


def _secret(block: str) -> SecretStr:
    try:
        secret = Secret.load(block, _sync=True)  # type: ignore[call-arg]
    except ValueError:
        raise InputError(
            f"This Prefect server has no Secret block {block!r}. Create it, set PREFECT_API_URL "
            "to the server that has it, or remove model.api_key_block."
        ) from None
    return SecretStr(str(secret.get()))  # type: ignore[union-attr]


def _report_failure(run: Run, error: Exception) -> None:
    """The batches before the failure were applied, and the checks may say what went wrong."""
    with suppress(MemtendError):
        with run.real_store.read() as tx:
            applied = runs.summarise(tx, run.id)
        findings = (*run.findings, without_text(error))
        report(
            applied.but(reading=run.reading, checks=tuple(run.checks.values()), findings=findings)
        )
