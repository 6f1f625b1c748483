"""The sweep: the one scheduled flow. It starts what is due, and does none of the work itself."""

from typing import Annotated

from prefect import flow, task
from prefect.runtime import deployment
from pydantic import Field

from memtend.errors import InputError, MemtendError
from memtend.flows.runtime import artifacts
from memtend.flows.runtime.blocks import read_block
from memtend.flows.runtime.dispatch import Dispatcher
from memtend.flows.runtime.parameters import HomePath
from memtend.flows.runtime.run_context import api_key_of
from memtend.flows.runtime.supervision import supervised
from memtend.home import Home
from memtend.pipeline.publish import publish
from memtend.pipeline.sweep import due_work, recover
from memtend.publish.backlog import corpora_behind
from memtend.schemas.corpus import Corpus
from memtend.schemas.provider_batch import ProviderBatch
from memtend.store.database import Store
from memtend.store.tables import corpora, provider_batches, sweeps
from memtend.tasks.runtime.options import ONCE
from memtend.tasks.runtime.withholding import WithheldError, withholding

Deployments = Annotated[
    str | None, Field(description="The name of the deployments to start. By default, its own.")
]


@flow(name="sweep", flow_run_name="sweep", persist_result=False)
@supervised
def sweep(home: HomePath, deployments: Deployments = None) -> dict[str, list[str]]:
    """Clear up after dead runs, and start the passes that are due in each corpus."""
    place, name = Home(home), deployments or deployment.name
    if not name:
        raise InputError("This sweep belongs to no deployment. Name the ones that it should start.")
    dispatcher = Dispatcher(place, name)
    report, failed = {}, []
    # Sweeps that were late together would each find the same work.
    with place.lock("sweep"):
        with Store(place).write(published=False) as tx:
            sweeps.record(tx, name)
            every, orphans = corpora.every(tx), provider_batches.of_erased_corpora(tx)
        dispatcher.mark_lost_runs()
        if place.erasing.exists():
            dispatcher.start("erase")
        for corpus in every:
            try:
                report[corpus.name] = sweep_corpus(dispatcher, corpus)
            except WithheldError as error:
                report[corpus.name] = [f"Failed: {error}"]
                failed.append(corpus.name)
        for orphan in orphans:
            report[orphan.corpus] = [_abandon(place, orphan)]

    rows = [(corpus, " ".join(lines) or "Nothing is due.") for corpus, lines in report.items()]
    artifacts.show("sweep", f"Corpora swept: {len(rows)}", ("Corpus", "Result"), rows)
    if failed:
        raise MemtendError(f"The sweep failed for {', '.join(failed)}. The others went ahead.")
    return report


def _abandon(home: Home, batch: ProviderBatch) -> str:
    """No run will come for the batch of a corpus that was erased."""
    from memtend.pipeline.collect import abandon

    try:
        model = home.policy(batch.corpus).model
        abandon(Store(home), batch, model, api_key_of(model))
    except MemtendError as error:
        return f"It is erased, but its files at {batch.host} are not deleted yet. {error}"
    return f"It is erased, and its batch at {batch.host} is being cleared away."


@task(name="sweep-corpus", task_run_name="{corpus.name}", **ONCE)
def sweep_corpus(dispatcher: Dispatcher, corpus: Corpus) -> list[str]:
    """Sweep one corpus, and say what was done."""
    home, done = dispatcher.home, []
    with withholding():
        if crashed := recover(home, corpus.name):
            done.append(f"Runs marked as crashed: {crashed}.")
            publish(home)
        elif corpus.name in corpora_behind(home):
            done.append("Published what a stopped command had left.")
            publish(home)
        due = due_work(home, corpus, read_block)
        for order in due.orders:
            started = dispatcher.start(order.flow, corpus.name, order.parameters)
            done.append(f"{'Started' if started else 'Under way:'} {order.flow} ({order.reason}).")
    return done + due.notes
