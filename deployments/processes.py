"""Child processes that cannot outlive their parent, even after `kill -9`.

A child's standard input is a pipe from its parent, and the child stops when that closes.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

Child = subprocess.Popen[bytes]


@contextmanager
def child(module: str, *arguments: str, env: Mapping[str, str], log: Path) -> Iterator[Child]:
    """In a session of its own, so that Ctrl-C reaches the parent alone, which stops it in turn."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            env={**os.environ, **env},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            process.communicate()


def when_orphaned(stop: Callable[[], None], grace_seconds: float) -> None:
    """In a child: call `stop` once the parent lets go, and end by force if that is not enough."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        stop()
        time.sleep(grace_seconds)
        end_group()

    threading.Thread(target=watch, daemon=True).start()


def end_group() -> None:
    """In a child: end it and all that it started. Tearing down Prefect's modules takes a second."""
    sys.stdout.flush()
    # Windows has no process groups.
    with suppress(AttributeError, ProcessLookupError):
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
