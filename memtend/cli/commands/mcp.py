"""`mcp`: memory as tools for an MCP client."""

from typing import Annotated

import typer

from memtend.cli import options
from memtend.cli.opening import open_home

app = typer.Typer()


@app.command()
def mcp(
    corpus: options.CorpusOption,
    subject: options.SubjectOption = None,
    actor: Annotated[str, typer.Option(help="The agent's name in the audit log.")] = "mcp",
    read_only: Annotated[bool, typer.Option("--read-only", help="Take no suggestions.")] = False,
    home: options.HomeOption = options.DEFAULT_HOME,
) -> None:
    """Serve one corpus to an MCP client, on standard input and output."""
    from memtend.recall.index_cache import IndexCache

    place = open_home(home)
    # A slip in the client's configuration shows when it starts, not at the first question.
    IndexCache(place).require(corpus)

    from memtend.client import Client
    from memtend.server.mcp.tools import ToolCaller, build_server

    caller = ToolCaller(corpus, subject, f"agent:{actor}", may_suggest=not read_only)
    with Client(place.root) as client:
        server = build_server(client, lambda _: caller)
        if read_only:
            server.remove_tool("suggest")
        server.run("stdio")
