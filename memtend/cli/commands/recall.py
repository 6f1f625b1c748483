"""`recall`: what an agent would be given."""

from datetime import UTC, datetime
from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import open_home
from memtend.cli.output import out, plain, print_json, warn
from memtend.schemas.memory import Kind

app = typer.Typer()


@app.command()
def recall(
    query: Annotated[str, typer.Argument(help="The question. An empty one finds the newest.")],
    corpus: options.CorpusOption,
    subject: options.SubjectOption = None,
    budget: Annotated[int, Option(min=0, help="The most tokens to return.")] = 2000,
    project: Annotated[str | None, Option(help="Leave out other projects' memories.")] = None,
    tech: Annotated[str | None, Option(help="Only memories with this tech tag.")] = None,
    kind: Annotated[Kind | None, Option(help="Only memories of this kind.")] = None,
    as_of: Annotated[str | None, Option(metavar="DATE", help="What was true on that day.")] = None,
    limit: Annotated[int | None, Option(min=0, help="Only so many of the best matches.")] = None,
    only_relevant: Annotated[
        bool, Option("--only-relevant", help="Only what fits the question, which may be nothing.")
    ] = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Show what an agent would be given for a question. Looking does not count as use."""
    from memtend.recall.as_of import day_or_moment
    from memtend.recall.index_cache import IndexCache

    indexes = IndexCache(open_home(home))
    found = indexes.latest(corpus).index.recall(
        query,
        subject=subject,
        budget=budget,
        now=datetime.now(UTC),
        project=indexes.project_named(corpus, project),
        tech=tech or None,
        kind=kind,
        as_of=day_or_moment(as_of) if as_of else None,
        limit=limit,
        only_relevant=only_relevant,
    )
    if as_json:
        print_json(found)
    elif found.text:
        out.print(plain(found.text), soft_wrap=True)
    elif only_relevant:
        warn("No memory in scope fits the question.")
    else:
        hint = "" if subject else " To see a person's own memories, give --subject."
        warn(f"No memory is in scope, or none fits the budget.{hint}")
