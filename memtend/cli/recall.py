"""`recall`: what an agent would be given."""

from typing import Annotated

import typer

from memtend.cli import options
from memtend.cli.output import out, plain, print_json
from memtend.cli.session import open_home

app = typer.Typer()


@app.command()
def recall(
    query: str,
    corpus: options.CorpusOption,
    subject: options.SubjectOption = None,
    budget: Annotated[int, typer.Option(min=0, help="The most tokens to return.")] = 2000,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Show what an agent would be given for a question."""
    from memtend.client import Client

    found = Client(open_home(home).root).recall(
        query, corpus=corpus, subject=subject, budget=budget
    )
    if as_json:
        print_json(found)
    else:
        out.print(plain(found.text), soft_wrap=True)
