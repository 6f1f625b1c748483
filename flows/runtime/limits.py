"""Prefect's limits: one slot for each corpus, and a request rate for each model."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus

from httpx import HTTPStatusError
from prefect import get_client, get_run_logger
from prefect.client.schemas.actions import (
    GlobalConcurrencyLimitCreate,
    GlobalConcurrencyLimitUpdate,
)
from prefect.concurrency.asyncio import ConcurrencySlotAcquisitionError
from prefect.concurrency.context import ConcurrencyContext
from prefect.concurrency.sync import concurrency, rate_limit
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.settings import PREFECT_API_URL, temporary_settings

from memtend.errors import TransientError
from memtend.flows.runtime import liveness
from memtend.home import Home
from memtend.schemas.policy import ChatModel

# The shortest lease that Prefect grants.
_LEASE_SECONDS = 60
_POLL_SECONDS = 1

# A temporary server serves one command, so it has nobody to queue.
server_is_temporary = ContextVar("server_is_temporary", default=False)


def slot_name(home: Home, corpus: str) -> str:
    """One server may serve several homes whose corpora share a name."""
    return f"memtend-{corpus}-{home.keyed('slot', str(home.root.resolve()))[:8]}"


def create_slot(home: Home, corpus: str) -> str:
    name = slot_name(home, corpus)
    with get_client(sync_client=True) as client, home.lock(f"slot-{corpus}"):
        try:
            client.read_global_concurrency_limit_by_name(name)
        except ObjectNotFound:
            client.create_global_concurrency_limit(GlobalConcurrencyLimitCreate(name=name, limit=1))
    return name


@contextmanager
def holding_slot(home: Home, corpus: str) -> Iterator[None]:
    with ExitStack() as holding:
        if not server_is_temporary.get():
            name = create_slot(home, corpus)
            if not _take_slot(holding, home, corpus, name):
                get_run_logger().info("Waiting for another run to give up %s.", name)
                while not _take_slot(holding, home, corpus, name):
                    time.sleep(_POLL_SECONDS)
        yield


def _take_slot(holding: ExitStack, home: Home, corpus: str, name: str) -> bool:
    """Ask once. Prefect's own waiting would sit out a dead holder's lease, or a lost one's."""
    # The corpus's file lock still guards a run whose lease cannot be renewed.
    slot = concurrency(
        name,
        strict=True,
        lease_duration=_LEASE_SECONDS,
        max_retries=0,
        raise_on_lease_renewal_failure=False,
    )
    with home.lock(f"slot-{corpus}"), ExitStack() as taken:
        leases = taken.enter_context(ConcurrencyContext()).cleanup_lease_ids
        try:
            taken.enter_context(slot)
        except ConcurrencySlotAcquisitionError as error:
            cause = error.__cause__
            if not isinstance(cause, HTTPStatusError) or (
                cause.response.status_code != HTTPStatus.LOCKED
            ):
                raise TransientError(f"Prefect gave no slot: {error}.") from error
            _free_if_unowned(home, name)
            return False
        for lease_id in leases:
            taken.enter_context(liveness.noting_lease(home, name, lease_id))
        holding.callback(_give_up_slot, home, corpus, taken.pop_all())
    return True


def _give_up_slot(home: Home, corpus: str, taken: ExitStack) -> None:
    """Between the note's going and the release, a waiting run would take the slot for unowned."""
    with home.lock(f"slot-{corpus}"):
        taken.close()


def _free_if_unowned(home: Home, name: str) -> None:
    """A server that keeps leases in memory forgets them when it restarts, but not their slots."""
    liveness.clear_dead_runs(home)
    if not liveness.is_held(home, name):
        with get_client(sync_client=True) as client:
            empty = GlobalConcurrencyLimitUpdate(active_slots=0)
            client.update_global_concurrency_limit(name, empty)


@dataclass(frozen=True)
class ModelRateLimit:
    """Waits for a turn at the model. It runs in other threads and processes, so it has the URL."""

    limit: str
    api_url: str

    def __call__(self) -> None:
        try:
            with temporary_settings({PREFECT_API_URL: self.api_url}):
                rate_limit(self.limit, strict=True)
        except ConcurrencySlotAcquisitionError as error:
            raise TransientError(f"Prefect gave no turn at the model: {error}.") from error


def rate_limit_of(model: ChatModel) -> ModelRateLimit | None:
    if not (model.name and model.requests_per_minute):
        return None
    name = re.sub(r"[^\w.-]", "-", f"memtend-model-{model.host}-{model.name}")
    per_second = model.requests_per_minute / 60
    with get_client(sync_client=True) as client, suppress(ObjectAlreadyExists):
        # A burst is at most one second's worth.
        client.upsert_global_concurrency_limit_by_name(name, max(1, int(per_second)), per_second)
    return ModelRateLimit(name, PREFECT_API_URL.value())
