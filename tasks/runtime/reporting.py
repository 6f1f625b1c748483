"""Showing a task's counts in Prefect, and nothing else of its work."""

import pickle
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar, cast

from prefect.context import TaskRunContext
from pydantic import BaseModel

from memtend.tasks.runtime.withholding import withholding

P = ParamSpec("P")
Counts = TypeVar("Counts", bound=BaseModel | None)

_NOT_OF_THE_TASK = {"run", "number", "done", "total", "plans"}

# Told of each stage as it starts, by whoever shows progress.
stage_watcher: ContextVar[Callable[[str], None] | None] = ContextVar("stage_watcher", default=None)


def counted(stage: Callable[P, Counts]) -> Callable[P, Counts]:
    """Add what came out to the task run's name, and withhold the text of any error.

    The UI shows a result only if it is persisted, and the graph of a run shows only names.
    """

    @wraps(stage)
    def run_stage(*args: P.args, **kwargs: P.kwargs) -> Counts:
        context = TaskRunContext.get()
        with withholding():
            _announce(stage.__name__.replace("_", "-"))
            counts = stage(*args, **kwargs)
        if context:
            context.task_run.name += f": {_in_words(counts)}"
        # Prefect draws a dependency wherever it meets an object again, even the run's id.
        return cast(Counts, pickle.loads(pickle.dumps(counts)))

    return run_stage


def _announce(stage: str) -> None:
    # Apart from the task, which Dask pickles with its flow: a context variable cannot be pickled.
    if tell := stage_watcher.get():
        tell(stage)


def _in_words(counts: BaseModel | None) -> str:
    shown = counts.model_dump(exclude=_NOT_OF_THE_TASK) if counts else {}
    told = (f"{count:,} {_noun(name, count)}" for name, count in shown.items() if count)
    return ", ".join(told) or "nothing"


def _noun(field: str, count: int) -> str:
    plural = field.replace("_", " ")
    return plural.replace("ies", "y").removesuffix("s") if count == 1 else plural
