"""Telling live flow runs from dead ones, which Prefect cannot do after a `kill -9`.

Each flow run keeps a folder in the home, with an operating-system lock that dies with its process.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.exceptions import ObjectNotFound
from prefect.runtime import flow_run
from prefect.states import Crashed

from memtend.home import Home

_LEASE = ".lease"


@contextmanager
def alive(home: Home) -> Iterator[None]:
    clear_dead_runs(home)
    folder = _folder(home, flow_run.id)
    with ExitStack() as stack:
        with home.lock("flow-runs"):
            stack.enter_context(FileLock(folder / "alive"))
        try:
            yield
        finally:
            with home.lock("flow-runs"):
                stack.close()
                shutil.rmtree(folder)


@contextmanager
def noting_lease(home: Home, limit: str, lease_id: UUID) -> Iterator[None]:
    """Leave word of the slot that this run holds, for whoever finds the run dead."""
    note = _folder(home, flow_run.id) / f"{limit}.{lease_id}{_LEASE}"
    note.touch()
    try:
        yield
    finally:
        note.unlink()


def is_alive(home: Home, flow_run_id: UUID) -> bool:
    return _folder(home, flow_run_id).exists()


def is_held(home: Home, limit: str) -> bool:
    with home.lock("flow-runs"):
        return any(_folder(home).glob(f"*/{limit}.*{_LEASE}"))


def clear_dead_runs(home: Home) -> None:
    """Mark the flow runs whose process has died as crashed, and give back their slots."""
    with home.lock("flow-runs"):
        for folder in filter(_is_abandoned, _folder(home).glob("*/")):
            with get_client(sync_client=True) as client:
                for note in folder.glob(f"*{_LEASE}"):
                    client.release_concurrency_slots_with_lease(UUID(note.stem.split(".")[-1]))
                # It may have reported to another server.
                with suppress(ObjectNotFound):
                    mark_crashed(client, UUID(folder.name))
            shutil.rmtree(folder)


def mark_crashed(client: SyncPrefectClient, flow_run_id: UUID) -> None:
    message = "Its process died. What it had applied is kept, and the next run does the rest."
    state = client.read_flow_run(flow_run_id).state
    if not (state and state.is_final()):
        client.set_flow_run_state(flow_run_id, Crashed(message=message), force=True)
    its_own = FlowRunFilter.model_validate({"id": {"any_": [flow_run_id]}})
    for task_run in client.read_task_runs(flow_run_filter=its_own):
        if task_run.state and not task_run.state.is_final():
            client.set_task_run_state(task_run.id, Crashed(message=message), force=True)


def _is_abandoned(folder: Path) -> bool:
    with suppress(Timeout), FileLock(folder / "alive", timeout=0):
        return True
    return False


def _folder(home: Home, flow_run_id: object = "") -> Path:
    return home.private / "flow-runs" / str(flow_run_id)
