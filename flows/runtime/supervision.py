"""What every flow does around its work."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar

from prefect import get_client
from prefect.runtime import flow_run

from memtend.errors import GateError, without_text
from memtend.flows.runtime.events import Event, emit
from memtend.flows.runtime.liveness import alive
from memtend.home import Home
from memtend.tasks.runtime.withholding import withholding

P = ParamSpec("P")
Result = TypeVar("Result")


def supervised(work: Callable[P, Result]) -> Callable[P, Result]:
    """Tag the run, require its `home`, announce a failed gate, and keep errors' text back."""

    @wraps(work)
    def supervise(*args: P.args, **kwargs: P.kwargs) -> Result:
        given = signature(work).bind(*args, **kwargs).arguments
        home, corpus = Home(given["home"]), given.get("corpus")
        with withholding():
            _tag(corpus)
            # Before any lock, which would make the folder.
            home.require()
            try:
                with alive(home), _quiet_tasks():
                    return work(*args, **kwargs)
            except GateError as error:
                emit(Event.GATE_FAILED, corpus, reason=without_text(error))
                raise

    return supervise


@contextmanager
def _quiet_tasks() -> Iterator[None]:
    """A line for each task that ended well would bury the summary. The timeline shows them."""

    def is_news(record: logging.LogRecord) -> bool:
        return record.getMessage() != "Finished in state Completed()"

    log = logging.getLogger("prefect.task_runs")
    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)


def tags_for(corpus: str | None) -> set[str]:
    return {"memtend", f"corpus:{corpus}"} if corpus else {"memtend"}


def _tag(corpus: str | None) -> None:
    if missing := tags_for(corpus) - set(flow_run.tags):
        with get_client(sync_client=True) as client:
            client.update_flow_run(flow_run.id, tags=sorted({*flow_run.tags, *missing}))
