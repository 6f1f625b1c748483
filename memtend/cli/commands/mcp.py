"""`mcp`: memory as tools for an MCP client."""

from typing import Annotated

import typer

from memtend.cli import options
from memtend.cli.opening import open_home
from memtend.errors import InputError
from memtend.schemas.policy import Privacy

app = typer.Typer()


@app.command()
def mcp(
    corpus: options.CorpusOption,
    subject: options.SubjectOption = None,
    actor: Annotated[str, typer.Option(help="The agent's name in the audit log.")] = "mcp",
    read_only: Annotated[bool, typer.Option("--read-only", help="Take no suggestions.")] = False,
    write: Annotated[
        bool, typer.Option("--write", help="Also `remember` and `forget`, for a subject.")
    ] = False,
    home: options.HomeOption = options.DEFAULT_HOME,
) -> None:
    """Serve one corpus to an MCP client, on standard input and output."""
    from memtend.recall.index_cache import IndexCache

    place = open_home(home)
    # A slip in the client's configuration shows when it starts, not at the first question.
    is_personal = IndexCache(place).require(corpus).privacy is Privacy.PERSONAL
    if write and (read_only or not (subject and is_personal)):
        raise InputError("--write needs a personal corpus and --subject, and no --read-only.")

    from memtend.client import Client
    from memtend.server.mcp.tools import ToolCaller, build_server

    caller = ToolCaller(corpus, subject, f"agent:{actor}", may_suggest=not read_only)
    with Client(place.root) as client:
        server = build_server(client, lambda _: caller, may_write=write)
        if read_only:
            server.remove_tool("suggest")
        server.run("stdio")
