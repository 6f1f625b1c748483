"""Running the application: in the foreground for `serve`, in a thread for `up`."""

import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from ipaddress import ip_address
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from memtend.errors import InputError, MemtendError
from memtend.home import Home
from memtend.server import metrics
from memtend.server.app import build_app
from memtend.store.database import Store
from memtend.store.tables import tokens

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_FINISH = 10
_TURN_SECONDS = 0.0005


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or "
            "--port."
        ) from error
    # Connections inherit it. Without it, each answer waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(listener: socket.socket) -> bool:
    return ip_address(listener.getsockname()[0]).is_loopback


def run(home: Home, listener: socket.socket, workers: int = 1) -> None:
    if workers == 1:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(_config(partial(_app, home))).run([listener])
        return
    with TemporaryDirectory(prefix="memtend-metrics-") as counts:
        # Each worker is a new interpreter, which reads this as it starts.
        os.environ[metrics.SHARED_FOLDER] = counts
        config = _config(partial(_app, home), workers)
        Multiprocess(config, sockets=[listener]).run()


def _app(home: Home) -> FastAPI:
    # Recall gives way to other threads many times, and by default waits 5 ms for each turn.
    sys.setswitchinterval(_TURN_SECONDS)
    return build_app(home)


@contextmanager
def running_in_background(home: Home) -> Iterator[str]:
    """Serve on loopback, and yield a link that signs in to every corpus until the block ends."""
    Store.create(home)
    secret = tokens.new_secret()
    app = build_app(home, secret)
    server = uvicorn.Server(_config(lambda: app))
    try:
        listener = listen(_LOOPBACK, home.policy().server.port)
    except InputError:
        listener = listen(_LOOPBACK, 0)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    with listener:
        link = f"{url_of(listener)}/sign-in?key={secret}"
        thread.start()
        try:
            while not server.started:
                if not thread.is_alive():
                    raise MemtendError("The review page did not start. The cause is shown above.")
                time.sleep(0.01)
            yield link
        finally:
            server.should_exit = True
            thread.join()


def _config(app: Callable[[], FastAPI], workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=True,
        workers=workers,
        # Addresses hold the sign-in key and operators' searches, so requests are not logged.
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        # Loading a model holds up a worker's answer to its supervisor.
        timeout_worker_healthcheck=60,
    )
