"""Finding the Prefect server that a command's flow reports to."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memtend.errors import MemtendError, TransientError
from memtend.home import Home

# Generous, as the first start migrates Prefect's database, perhaps on a busy machine.
_START_SECONDS = 300


@contextmanager
def prefect_session(home: Home) -> Iterator[None]:
    """Use the server at PREFECT_API_URL, or else a temporary one whose state is in the home."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    if url := os.environ.get("PREFECT_API_URL"):
        _require_reachable(url)
        yield
    else:
        with temporary_server(home) as url, _reporting_to(url):
            yield


@contextmanager
def temporary_server(home: Home) -> Iterator[str]:
    home.prefect.mkdir(exist_ok=True)
    os.environ["PREFECT_HOME"] = str(home.prefect)
    with ExitStack() as stack:
        # Two servers must not migrate one database at once.
        with home.lock("prefect-start"):
            url = stack.enter_context(serving(free_port(), home.prefect / "temporary-server.log"))
        yield url


@contextmanager
def serving(port: int, log: Path) -> Iterator[str]:
    """Run a server without UI or scheduler on loopback, and yield its API's address."""
    quick = {"PREFECT_UI_ENABLED": "0", "PREFECT_API_BLOCKS_REGISTER_ON_START": "0"}
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-m", "memtend.deployments.temporary", str(port)],
            env=os.environ | quick,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as server,
    ):
        import prefect.flow_engine  # noqa: F401 - slow, so it is done while the server starts

        if not _comes_up(server, port):
            raise MemtendError(f"The temporary Prefect server did not start. See {log}.")
        yield f"http://127.0.0.1:{port}/api"


@contextmanager
def _reporting_to(url: str) -> Iterator[None]:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: url}):
        try:
            yield
        finally:
            APILogWorker.drain_all()
            EventsWorker.drain_all()


def _require_reachable(url: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise TransientError(
                f"The Prefect server at {url} cannot be reached. Start it, or unset "
                "PREFECT_API_URL to use a temporary one."
            )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _comes_up(server: subprocess.Popen[bytes], port: int) -> bool:
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.05)
    return False
