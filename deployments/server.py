"""A Prefect server on loopback, as a child process: `python -m`, its port, and its kind."""

import gc
import sys
import threading

from memtend.deployments.processes import end_group, when_orphaned

_GRACE_SECONDS = 10


def main(port: int, *, temporary: bool) -> None:
    orphaned = threading.Event()
    when_orphaned(orphaned.set, _GRACE_SECONDS)
    # Start-up makes millions of objects that all stay, and collecting among them only costs time.
    gc.disable()

    import uvicorn
    from prefect.server.api.server import create_app
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    # Or a web page could reach it by pointing a name of its own at loopback. It goes around the
    # app, not into it, as automations call the app under a made-up host.
    app = TrustedHostMiddleware(
        create_app(ephemeral=temporary, final=True), allowed_hosts=["127.0.0.1", "localhost"]
    )
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=port, log_level="error"))
    gc.freeze()
    gc.enable()

    def stop() -> None:
        orphaned.wait()
        server.should_exit = True

    threading.Thread(target=stop, daemon=True).start()
    server.run()
    end_group()


if __name__ == "__main__":
    main(int(sys.argv[1]), temporary=sys.argv[2] == "temporary")
