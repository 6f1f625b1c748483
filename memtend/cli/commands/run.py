"""`run` and `import`: the commands that take files in."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from memtend.cli import options, reading
from memtend.cli.opening import block_reader, changing, ensure_corpus, flow_session, open_home
from memtend.cli.output import counted, out, print_json, warn
from memtend.cli.summaries import conclude, print_skips
from memtend.errors import Exit, InputError
from memtend.schemas.intake import Redo

if TYPE_CHECKING:
    from memtend.schemas.run import Estimate

app = typer.Typer()


@app.command()
@options.with_groups
def run(
    corpus: options.CorpusOption,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", help=reading.PATHS_HELP)
    ] = None,
    privacy: reading.PrivacyOption = None,
    subject: Annotated[
        str | None, Option(help="The user id of conversations that name none.")
    ] = None,
    since: Annotated[
        datetime | None, options.date_option("Leave out conversations that ended before this.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Curate at most this many.")] = None,
    redo: Annotated[Redo | None, Option(help="Read conversations again.")] = None,
    estimate: Annotated[
        bool, Option("--estimate", help="Give calls, tokens and cost, and call no model.")
    ] = False,
    dry_run: options.DryRunOption = False,
    yes: options.YesOption = False,
    *,
    files: reading.SourceOptions,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Run the whole pipeline on conversation logs.

    With no PATH, it reads the corpus's `sources`, and curates what is waiting or handed over.
    """
    from pydantic import SecretStr

    from memtend.sources.connectors.urls import may_hold_credentials
    from memtend.sources.reader import Reader

    place, paths = open_home(home), paths or []
    read = files.over(place.policy(corpus).read)
    if subject is not None and not subject.strip():
        raise InputError("--subject is empty.")
    # A missing file is reported before a corpus is made or a server is started.
    Reader(read).check(paths)

    if estimate:
        from memtend.actions.estimate import estimate_run
        from memtend.pipeline.extract.reading import Selection

        selection = Selection(paths, read, subject, since, redo)
        figures, seen, findings = estimate_run(
            place, corpus, privacy, selection, limit, block_reader(place)
        )
        print_skips(seen)
        _print_estimate(figures, as_json)
        for line in findings:
            warn(line)
        raise typer.Exit(Exit.FINDING if seen.unreadable or findings else Exit.DONE)

    ensure_corpus(place, corpus, privacy)
    with flow_session(place, corpus):
        from memtend.flows.curate import curate_corpus

        summary = curate_corpus(
            home=place.root,
            corpus=corpus,
            sources=tuple(
                SecretStr(path) if may_hold_credentials(path) else path for path in paths
            ),
            read=read,
            subject=SecretStr(subject) if subject else None,
            since=since,
            limit=limit,
            redo=redo,
            approve=yes,
            dry_run=dry_run,
        )
    conclude(place, summary, as_json=as_json)


@app.command("import")
@options.with_groups
def import_(
    paths: reading.PathsArgument,
    corpus: options.CorpusOption,
    privacy: reading.PrivacyOption = None,
    *,
    files: reading.FileOptions,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Load an existing memory store."""
    from memtend.actions.import_ import import_records
    from memtend.actions.manual_run import local_user
    from memtend.sources.reader import Reader

    with changing(home) as place:
        reader = Reader(files.over(place.policy(corpus).read), block_reader(place))
        records = list(reader.memories(paths))
        ensure_corpus(place, corpus, privacy)
        summary = import_records(place, corpus, records, local_user())
    seen = summary.reading.but(
        passed_over=reader.passed_over,
        unreadable=tuple(reader.unreadable),
        notes=tuple(reader.notes),
    )
    findings = [f"{counted(len(seen.unreadable), 'record')} could not be read."]
    summary = summary.but(reading=seen, findings=tuple(findings if seen.unreadable else ()))
    conclude(place, summary, as_json=as_json)


def _print_estimate(figures: "Estimate", as_json: bool) -> None:
    if as_json:
        print_json(figures)
        return
    due = f"{counted(figures.conversations, 'conversation')} would be curated"
    cost = "an unknown cost" if figures.cost_usd is None else f"${figures.cost_usd:,.4f}"
    tokens = f"{figures.prompt_tokens:,} prompt and {figures.completion_tokens:,} completion tokens"
    about = f"in about {counted(figures.calls, 'call')} of {tokens}, at {cost}"
    out.print(f"{due}, {about if figures.calls else 'with no model call and at no cost'}.")
