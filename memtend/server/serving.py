"""Running the application: in the foreground for `serve`, in a thread for `up`."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address

import uvicorn

from memtend.errors import InputError, MemtendError
from memtend.home import Home
from memtend.server.app import build_app
from memtend.store.database import Store
from memtend.store.tables import tokens

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_FINISH = 10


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


def run(home: Home, listener: socket.socket) -> None:
    with suppress(KeyboardInterrupt):
        _server(home).run([listener])


@contextmanager
def running_in_background(home: Home) -> Iterator[str]:
    """Serve on loopback, and yield a link that signs in to every corpus until the block ends."""
    Store.create(home)
    secret = tokens.new_secret()
    server = _server(home, secret)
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


def _server(home: Home, owners_secret: str | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        build_app(home, owners_secret),
        # Addresses hold the sign-in key and operators' searches, so requests are not logged.
        access_log=False,
        log_config=None,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    return uvicorn.Server(config)
