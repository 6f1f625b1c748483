"""`serve`: the HTTP API and the review page."""

from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import open_home
from memtend.cli.output import err, warn
from memtend.errors import InputError

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[
        str | None, Option(help="The address to listen on, in place of `server.host`.")
    ] = None,
    port: Annotated[
        int | None, Option(min=0, max=65_535, help="The port, in place of `server.port`.")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Processes, in place of `server.workers`.")
    ] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
) -> None:
    """Serve the HTTP API to agents and the review page to operators, until stopped."""
    from memtend.server import serving
    from memtend.store.database import Store
    from memtend.store.tables import tokens

    place = open_home(home)
    settings = place.policy().server
    with Store(place).read() as tx:
        if not tokens.by_digest(tx):
            raise InputError(
                "There is no token, so nobody could be served. Make one with "
                "`memtend token create NAME --corpus C --role operate`."
            )
    with serving.listen(host or settings.host, settings.port if port is None else port) as listener:
        url = serving.url_of(listener)
        err.print(f"Review page  {url}/\nAPI          {url}/v1/openapi.json", soft_wrap=True)
        if not serving.is_loopback(listener):
            warn("Other machines can connect, over plain HTTP. Put a proxy with TLS in front.")
        serving.run(place, listener, workers or settings.workers)
