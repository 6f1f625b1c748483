"""A Prefect server for the length of one command. Run as `python -m`, with its port.

It stops when its standard input closes, so it cannot outlive its parent, even after `kill -9`.
"""

import os
import sys
import threading
import time

# How long a server that has lost its parent may take to stop by itself.
_GRACE_SECONDS = 10


def main(port: int) -> None:
    orphaned = threading.Event()
    threading.Thread(target=_watch_parent, args=[orphaned], daemon=True).start()

    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral=True, final=True)
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="error"))

    def stop() -> None:
        orphaned.wait()
        server.should_exit = True

    threading.Thread(target=stop, daemon=True).start()
    server.run()
    # Tearing down Prefect's modules takes a second, and nothing is left to save.
    os._exit(0)


def _watch_parent(orphaned: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    orphaned.set()
    time.sleep(_GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
