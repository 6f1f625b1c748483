"""A flow's hold on its corpus, and its report when it lets go."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from prefect.runtime import flow_run
from pydantic import SecretStr

from memtend.actions.erase import finish_pending
from memtend.flows.runtime import artifacts, events
from memtend.flows.runtime.blocks import read_block
from memtend.flows.runtime.dask_workers import DaskWorkers
from memtend.flows.runtime.limits import holding_slot, rate_limit_of
from memtend.home import Home
from memtend.pipeline.publish import publish_what_can_be
from memtend.pipeline.runs import lifecycle
from memtend.pipeline.runs.run import Resources, Run
from memtend.schemas.policy import ChatModel, Policy
from memtend.schemas.run import RunSummary
from memtend.store.database import Store
from memtend.store.tables import corpora
from memtend.tasks.runtime.withholding import disclosing


@contextmanager
def corpus_run(
    root: Path, corpus: str, flow: str, *, approve: bool, dry_run: bool
) -> Iterator[Run]:
    home, run = Home(root), None
    finish_pending(home)
    with Store(home).read() as tx:
        corpora.get(tx, corpus)  # A mistyped name gets no limit.
    try:
        with (
            holding_slot(home, corpus),
            lifecycle.running(
                home,
                corpus,
                flow,
                approved=approve,
                dry=dry_run,
                prefect_run_id=flow_run.id,
                resources=_resources,
            ) as run,
            disclosing(),
        ):
            yield run
    except Exception:
        publish_what_can_be(home)
        # The batches before the failure were applied, and the checks may say what went wrong.
        if run and run.report.is_closed:
            report(run)
        raise


@contextmanager
def unless_overtaken(run: Run) -> Iterator[None]:
    with lifecycle.unless_overtaken(run), disclosing():
        yield


@contextmanager
def until_spend_cap(run: Run) -> Iterator[None]:
    with lifecycle.until_spend_cap(run), disclosing():
        yield


def report(run: Run) -> RunSummary:
    summary = run.report.summary
    events.announce(summary)
    artifacts.show_run(summary)
    return summary


def api_key_of(model: ChatModel) -> SecretStr:
    """From the Secret block that the settings name, or else from the environment."""
    if model.name and model.api_key_block:
        return SecretStr(str(read_block(model.api_key_block)))
    return Resources().api_key


def _resources(policy: Policy, cleanup: ExitStack) -> Resources:
    resources = Resources(
        api_key=api_key_of(policy.model),
        wait_for_turn=rate_limit_of(policy.model),
        in_flow=True,
        read_block=read_block,
    )
    if where := policy.scale_out.dask:
        resources = replace(resources, workers=DaskWorkers(where, cleanup))
    return resources
