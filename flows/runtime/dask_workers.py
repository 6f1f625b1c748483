"""Dask workers for the stateless stages. They get redacted text, and never open the store."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from contextvars import copy_context
from functools import cached_property, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from memtend.errors import InputError, TransientError
from memtend.tasks.runtime.withholding import disclosing, withholding

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner

Job = TypeVar("Job")
Result = TypeVar("Result")

_WAIT_SECONDS = 60


@task(name="on-dask", cache_policy=NO_CACHE, persist_result=False)
def on_dask(call: Callable[[], Any]) -> Any:
    """One worker's share of a stage."""
    with withholding():
        return call()


class DaskWorkers:
    """Connects on first use, so a run with nothing to do starts no cluster."""

    def __init__(self, where: int | str, cleanup: ExitStack) -> None:
        if not find_spec("prefect_dask"):
            raise InputError("scale_out.dask needs the `dask` extra: pip install 'memtend[dask]'.")
        self._where, self._cleanup = where, cleanup
        # A task travels with the context that submits it, so it is sent from the flow's.
        self._flow_context = copy_context()

    @cached_property
    def count(self) -> int:
        if isinstance(self._where, int):
            return self._where
        return max(1, int(self._runner.client.scheduler_info()["n_workers"]))

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        # In a partial, Prefect neither walks through a job nor keeps it.
        calls = [{"call": partial(work, job)} for job in jobs]
        futures = [self._flow_context.run(self._runner.submit, on_dask, call) for call in calls]
        with disclosing():
            return [future.result() for future in futures]

    @cached_property
    def _runner(self) -> "DaskTaskRunner":
        from prefect_dask.task_runners import DaskTaskRunner

        if isinstance(self._where, str):
            runner = DaskTaskRunner(address=self._where)
        else:
            runner = DaskTaskRunner(cluster_kwargs=_local_cluster(self._where))
        self._cleanup.enter_context(runner)
        try:
            runner.client.wait_for_workers(1, _WAIT_SECONDS)
        except OSError as error:
            raise TransientError(
                f"No Dask worker answers (scale_out.dask = {self._where!r}). Start the scheduler "
                "and its workers, or remove the setting. Nothing is lost: the next run resumes."
            ) from error
        return runner


def _local_cluster(workers: int) -> dict[str, object]:
    return {
        "n_workers": workers,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
        # With a limit, Dask would spill text to disk, where erasure does not reach.
        "memory_limit": 0,
    }
