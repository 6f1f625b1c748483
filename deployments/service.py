"""`memtend up`: a durable Prefect server, a worker and every deployment, for one home."""

import os
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from memtend.deployments import connection
from memtend.deployments.processes import Child, child, is_listening
from memtend.errors import InputError, MemtendError
from memtend.home import Home, replace_file

# Other commands take the lock for a moment, to see whether it is held.
_LOCK_SECONDS = 2
_WORKER_POLL_SECONDS = "2"


@dataclass(frozen=True)
class Service:
    api_url: str
    # Each process, by its log.
    processes: dict[Path, Child]

    @property
    def ui_url(self) -> str:
        return self.api_url.removesuffix("/api")

    def watch(self) -> None:
        """Return only by an interrupt. If a part dies, so does the rest, for a clean restart."""
        while True:
            for log, process in self.processes.items():
                if process.poll() is not None:
                    raise MemtendError(f"The Prefect {log.stem} stopped. See {log}.")
            time.sleep(0.5)


@contextmanager
def up(home: Home, port: int) -> Iterator[Service]:
    with ExitStack() as stack:
        _claim(stack, home, port)
        port = port or connection.free_port()
        url = connection.api_url(port)
        server_log, worker_log = home.prefect / "server.log", home.prefect / "worker.log"
        connection.keep_quiet()
        with home.lock("prefect-start"):
            server = stack.enter_context(
                connection.server(
                    port,
                    "durable",
                    _server_settings(home, url),
                    server_log,
                    meanwhile=["memtend.deployments.register", "memtend.flows.curate"],
                )
            )
        stack.enter_context(connection.reporting_to(url))

        from memtend.deployments.register import register
        from memtend.flows.runtime.dispatch import Dispatcher

        # Left to itself, the worker starts several interpreters for each run, to fetch its code.
        engine = shlex.join([sys.executable, "-m", "prefect.engine"])
        registered = register(home, job_variables={"command": engine})
        Dispatcher(home, registered.queue).start("sweep")

        stack.callback(_clear_up, home, server)
        queue = (registered.pool, registered.queue)
        worker = stack.enter_context(
            child("memtend.deployments.worker", *queue, env=_worker_settings(url), log=worker_log)
        )
        replace_file(connection.address_file(home), url)
        stack.callback(connection.address_file(home).unlink, missing_ok=True)
        yield Service(url, {server_log: server, worker_log: worker})


def _claim(stack: ExitStack, home: Home, port: int) -> None:
    try:
        stack.enter_context(home.lock("up", _LOCK_SECONDS))
    except Timeout:
        raise InputError(f"`memtend up` is already running in {home.root}.") from None
    if port and is_listening(port):
        raise InputError(f"Port {port} is in use. Choose another with --port.")
    connection.keep_state_in(home)
    connection.address_file(home).unlink(missing_ok=True)


def _server_settings(home: Home, url: str) -> dict[str, str]:
    return {
        "PREFECT_API_URL": url,
        "PREFECT_UI_API_URL": "/api",
        # By default the UI is unpacked into Prefect's installation, which may be read-only.
        "PREFECT_UI_STATIC_DIRECTORY": str(home.prefect / "ui"),
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_CONCURRENCY_LEASE_STORAGE": (
            "prefect.server.concurrency.lease_storage.filesystem"
        ),
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    }


def _worker_settings(url: str) -> dict[str, str]:
    poll = os.environ.get("PREFECT_WORKER_QUERY_SECONDS", _WORKER_POLL_SECONDS)
    return {
        "PREFECT_API_URL": url,
        "PREFECT_WORKER_QUERY_SECONDS": poll,
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "WARNING",
    }


def _clear_up(home: Home, server: Child) -> None:
    """After the runs that the worker had to kill."""
    from memtend.flows.runtime.liveness import clear_dead_runs

    if server.poll() is None:
        clear_dead_runs(home)
