"""Making a stage a Prefect task, while keeping users' text out of Prefect's database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import State

from memtend.errors import OvertakenError, TransientError, without_text
from memtend.stages.run import Progress, Run

P = ParamSpec("P")
Result = TypeVar("Result")

_RETRY_DELAYS_SECONDS = (2.0, 20.0)

# Told of each stage as it starts, by whoever shows progress.
watcher: ContextVar[Callable[[str, Progress], None] | None] = ContextVar("watcher", default=None)


class WithheldError(Exception):
    """What Prefect sees of an error, since it stores messages and their causes."""

    def __init__(self, message: str, original: Exception | None = None) -> None:
        super().__init__(message)
        self.original = original


@contextmanager
def withholding() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001 - any of them may quote a user
        raise WithheldError(without_text(error), error) from None


@contextmanager
def disclosing() -> Iterator[None]:
    """Outside Prefect's sight again, raise the error itself."""
    try:
        yield
    except WithheldError as withheld:
        original = withheld.original or withheld
        raise original from original.__cause__


def stage(work: Callable[Concatenate[Run, P], Result]) -> Callable[Concatenate[Run, P], Result]:
    """Runs once. The engine bounds a model's attempts, and retries would multiply them."""
    return _as_task(work, ())


def repeatable_stage(
    work: Callable[Concatenate[Run, P], Result],
) -> Callable[Concatenate[Run, P], Result]:
    """Calls no model and uses up no input, so it is tried again after a transient error."""
    return _as_task(work, _RETRY_DELAYS_SECONDS)


def _may_pass(_task: object, _task_run: object, state: State[Any]) -> bool:
    """An erasure that overtook a batch has overtaken it for good."""
    error = state.result(raise_on_failure=False)
    cause = error.original if isinstance(error, WithheldError) else None
    return isinstance(cause, TransientError) and not isinstance(cause, OvertakenError)


def _as_task(
    work: Callable[Concatenate[Run, P], Result], retry_delays: tuple[float, ...]
) -> Callable[Concatenate[Run, P], Result]:
    """The arguments go in a closure, so Prefect neither walks through them nor keeps them."""
    name = work.__name__.replace("_", "-")

    @task(
        name=name,
        task_run_name=name,
        description=work.__doc__,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(retry_delays),
        retry_delay_seconds=list(retry_delays),
        retry_condition_fn=_may_pass,
    )
    def as_task(call: Callable[[], None]) -> None:
        with withholding():
            call()

    @wraps(work)
    def run_stage(run: Run, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        if tell := watcher.get():
            tell(name, run.progress)
        results: list[Result] = []
        with disclosing():
            as_task(lambda: results.append(work(run, *args, **kwargs)))
        return results[0]

    return run_stage
