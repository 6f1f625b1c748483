"""`engine`: trying the chat model's endpoint."""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from memtend.cli import options
from memtend.cli.output import out, plain, print_json
from memtend.cli.summaries import spent_in_words
from memtend.errors import Exit, InputError

if TYPE_CHECKING:
    from pydantic import SecretStr

    from memtend.home import Home
    from memtend.schemas.policy import ChatModel

app = typer.Typer(help="Try the `llm` engine's endpoint.")


@app.command()
def check(
    corpus: Annotated[str | None, typer.Option(help="Use this corpus's settings.")] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Send a made-up conversation, and say if the endpoint, mode, context and price are usable."""
    from memtend.engines.llm.check import check_engine
    from memtend.home import Home

    place = Home(home)
    policy = place.policy(corpus)
    if not policy.model.name:
        raise InputError("No chat model is named. Set MEMTEND_MODEL, or model.name.")
    result = check_engine(policy, _api_key(place, policy.model))
    if as_json:
        print_json(result)
    else:
        for part in result.parts:
            mark = ("ok      ", "green") if part.usable else ("change  ", "red")
            line = Text.assemble(mark, (f"{part.name:<10}", "bold"), plain(part.detail))
            out.print(line, soft_wrap=True)
        out.print(f"The check took {spent_in_words(result.spent)}.", style="dim")
    if not all(part.usable for part in result.parts):
        raise typer.Exit(Exit.FINDING)


def _api_key(home: "Home", model: "ChatModel") -> "SecretStr":
    from memtend.pipeline.runs.run import Resources

    if not model.api_key_block:
        return Resources().api_key
    from memtend.deployments.connection import prefect_session

    home.require()
    with prefect_session(home):
        from memtend.flows.runtime.run_context import api_key_of

        return api_key_of(model)
