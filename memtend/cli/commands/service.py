"""`up` and `deploy`: running the flows as a service."""

import os
import re
import signal
from contextlib import suppress
from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import open_home
from memtend.cli.output import err, out, print_json, warn
from memtend.errors import InputError

app = typer.Typer()


@app.command()
def up(
    port: Annotated[
        int, Option(min=0, max=65535, help="The Prefect server's port; 0 takes a free one.")
    ] = 4200,
    home: options.HomeOption = options.DEFAULT_HOME,
) -> None:
    """Run a Prefect server, a worker, the schedules and the review page, until Ctrl-C."""
    from memtend.deployments import service
    from memtend.server.serving import running_in_background
    from memtend.store.database import Store

    place = open_home(home)
    place.policy()  # Bad settings are reported before anything is started.
    if not place.exists():
        Store.create(place)
        warn(f"Made an empty home at {place.root}. `memtend run` gives it a corpus.")
    if os.environ.get("PREFECT_API_URL"):
        warn("PREFECT_API_URL is set. Commands that see it will not use the server started here.")
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)

    err.print("Starting Prefect...", style="dim")
    with (
        suppress(KeyboardInterrupt),
        service.up(place, port) as running,
        running_in_background(place) as sign_in,
    ):
        out.print(f"Prefect UI   {running.ui_url}", soft_wrap=True)
        out.print(f"Review page  {sign_in}", soft_wrap=True)
        err.print("Ctrl-C stops it.", style="dim")
        try:
            running.watch()
        finally:
            err.print("Stopping...", style="dim")


@app.command()
def deploy(
    name: Annotated[
        str | None,
        Option(help="Of the deployments and their work queue; one a home. [default: memtend]"),
    ] = None,
    pool: Annotated[
        str | None, Option(help="The work pool, created if need be. [default: memtend]")
    ] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Register the flows on your Prefect server or Prefect Cloud. --home is the workers' path."""
    from memtend.deployments.connection import connected, keep_quiet

    for option, value in {"--name": name, "--pool": pool}.items():
        if value is not None and not re.fullmatch(r"\w[\w.-]*", value):
            raise InputError(f"{option} takes letters, digits, dots, dashes and underscores.")
    if pool and pool.lower().startswith("prefect"):
        raise InputError("Prefect keeps pool names that start with `prefect`. Choose another.")
    place = open_home(home)
    place.policy()
    keep_quiet()
    from prefect.settings import get_current_settings

    if not (url := get_current_settings().api.url):
        raise InputError(
            "No Prefect server is named. Set PREFECT_API_URL or run `prefect cloud login`; "
            "`memtend up` runs a server for you."
        )
    with connected(url):
        from memtend.deployments.register import register

        registered = register(place, name, pool)
    if not place.exists():
        warn(f"There is no home at {place.root} here. The workers must find one at that path.")
    if as_json:
        print_json(registered)
        return
    for deployment in registered.deployments:
        out.print(f"Registered {deployment}")
    out.print("Start a worker where the home is:")
    worker = f"prefect worker start --pool {registered.pool} --work-queue {registered.queue}"
    out.print(f"  {worker}", style="bold", soft_wrap=True)
