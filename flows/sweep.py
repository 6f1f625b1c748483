"""The sweep: the one scheduled flow. It starts what is due, and does none of the work itself."""

from typing import Annotated

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import deployment
from pydantic import Field

from memtend.errors import InputError, MemtendError
from memtend.flows import artifacts
from memtend.flows.dispatch import Dispatcher
from memtend.flows.parameters import HomePath
from memtend.flows.supervision import supervised
from memtend.home import Home
from memtend.schemas.corpus import Corpus
from memtend.stages import sweeping
from memtend.stages.publishing import publish
from memtend.tasks.stage import WithheldError, withholding
from memtend.warehouse import corpora, sweeps
from memtend.warehouse.store import Store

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
            every = corpora.every(tx)
        dispatcher.bury_the_lost()
        if place.erasing.exists():
            dispatcher.start("erase")
        for corpus in every:
            try:
                report[corpus.name] = visit.with_options(task_run_name=corpus.name)(
                    dispatcher, corpus
                )
            except WithheldError as error:
                report[corpus.name] = [f"Failed: {error}"]
                failed.append(corpus.name)

    rows = [(corpus, " ".join(lines) or "Nothing is due.") for corpus, lines in report.items()]
    artifacts.show("sweep", f"Corpora swept: {len(rows)}", ("Corpus", "Result"), rows)
    if failed:
        raise MemtendError(f"The sweep failed for {', '.join(failed)}. The others went ahead.")
    return report


@task(name="visit", cache_policy=NO_CACHE, persist_result=False)
def visit(dispatcher: Dispatcher, corpus: Corpus) -> list[str]:
    """Sweep one corpus, and say what was done."""
    home, done = dispatcher.home, []
    with withholding():
        if crashed := sweeping.recover(home, corpus.name):
            done.append(f"Runs marked as crashed: {crashed}.")
            publish(home)
        agenda = sweeping.agenda(home, corpus)
        for order in agenda.orders:
            started = dispatcher.start(order.flow, corpus.name, order.parameters)
            done.append(f"{'Started' if started else 'Under way:'} {order.flow} ({order.reason}).")
    return done + agenda.notes
