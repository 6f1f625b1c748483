"""Finding the Prefect server that a command's flow reports to."""

import os
import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from memtend.deployments.processes import Child, child, is_listening
from memtend.deployments.profile import profile_url
from memtend.errors import MemtendError, TransientError
from memtend.home import Home

# Generous, as the first start migrates Prefect's database, perhaps on a busy machine.
_START_SECONDS = 300
_TEMPORARY = {
    "PREFECT_UI_ENABLED": "0",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "0",
    # Or `memtend up` would take the blocks for registered.
    "PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION": "0",
}
# What a flow will import, in steps short enough that little is wasted once the server is up.
_WHILE_WAITING = (
    "prefect.flow_engine",
    "memtend.flows.curate",
    "pandas",
    "scipy.stats",
    "altair",
    "great_expectations",
)


@contextmanager
def prefect_session(home: Home) -> Iterator[None]:
    """Use PREFECT_API_URL, the home's `memtend up`, Prefect's profile or a temporary server."""
    keep_quiet()
    if url := os.environ.get("PREFECT_API_URL"):
        with connected(url):
            yield
        return
    own = service_url(home)
    url = own or profile_url()
    # The profile's key is in Prefect's own folder, and is for the profile's server alone.
    if own or not url:
        keep_state_in(home)
    if url:
        with reporting_to(url), connected(url):
            yield
        return
    with ExitStack() as stack:
        # Two servers must not migrate one database at once.
        with home.lock("prefect-start"):
            url = stack.enter_context(serving(free_port(), home.prefect / "temporary-server.log"))
        from memtend.flows.runtime.limits import server_is_temporary

        stack.callback(server_is_temporary.reset, server_is_temporary.set(True))
        with reporting_to(url):
            yield


def keep_quiet() -> None:
    """Call it before Prefect is imported."""
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")


def keep_state_in(home: Home) -> None:
    home.prefect.mkdir(exist_ok=True)
    os.environ["PREFECT_HOME"] = str(home.prefect)


def address_file(home: Home) -> Path:
    return home.prefect / "api-url"


def service_url(home: Home) -> str | None:
    """The server of the `memtend up` that is running in this home."""
    with suppress(FileNotFoundError):
        url = address_file(home).read_text(encoding="utf-8")
        if home.is_locked("up") and is_listening(urlsplit(url).port or 0):
            return url
    return None


@contextmanager
def serving(port: int, log: Path) -> Iterator[str]:
    """Run a server without UI or scheduler on loopback, and yield its API's address."""
    with server(port, "temporary", _TEMPORARY, log, _WHILE_WAITING):
        yield api_url(port)


@contextmanager
def server(
    port: int, kind: str, settings: Mapping[str, str], log: Path, meanwhile: Sequence[str] = ()
) -> Iterator[Child]:
    """`meanwhile` names modules to import while the server starts on another core."""
    # No other site's page may use the API: whoever can make a deployment can run a command.
    env = {"PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://127.0.0.1:{port}", **settings}
    with child("memtend.deployments.server", str(port), kind, env=env, log=log) as process:
        deadline, modules = time.monotonic() + _START_SECONDS, iter(meanwhile)
        while not is_listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise MemtendError(f"The Prefect server did not start. See {log}.")
            if module := next(modules, None):
                with suppress(ModuleNotFoundError):
                    import_module(module)
            else:
                time.sleep(0.05)
        yield process


@contextmanager
def reporting_to(url: str) -> Iterator[None]:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker
    from prefect.settings import PREFECT_API_URL, temporary_settings

    with temporary_settings({PREFECT_API_URL: url}):
        try:
            yield
        finally:
            APILogWorker.drain_all()
            EventsWorker.drain_all()


@contextmanager
def connected(url: str) -> Iterator[None]:
    """Require the server, and make one clear error of its going away or refusing."""
    import httpx
    from prefect.client.orchestration import get_client

    where = f"The Prefect server at {httpx.URL(url).copy_with(userinfo=b'')}"
    with get_client(sync_client=True) as client:
        if client.api_healthcheck():
            raise TransientError(
                f"{where} cannot be reached. Start it, or correct or unset PREFECT_API_URL, in the "
                "environment or in Prefect's active profile."
            )
    try:
        yield
    except httpx.HTTPStatusError as error:
        raise MemtendError(
            f"{where} answered HTTP {error.response.status_code}. Check PREFECT_API_URL, and "
            "PREFECT_API_KEY or PREFECT_API_AUTH_STRING."
        ) from error
    except httpx.TransportError as error:
        raise TransientError(
            f"{where} went away. What was applied is kept, and the next run does the rest."
        ) from error


def api_url(port: int) -> str:
    return f"http://127.0.0.1:{port}/api"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
