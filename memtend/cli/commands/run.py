"""`run` and `import`: the commands that take files in."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated

import typer
from typer import Option

from memtend.cli import options, reading
from memtend.cli.opening import block_reader, changing, ensure_corpus, flow_session, open_home
from memtend.cli.output import counted, out, print_json, warn
from memtend.cli.summaries import conclude, estimate_in_words, print_skips
from memtend.errors import Exit
from memtend.schemas.intake import Redo

app = typer.Typer()


@app.command()
@options.with_groups
def run(
    corpus: options.CorpusOption,
    paths: reading.SourcesArgument = None,
    privacy: reading.PrivacyOption = None,
    subject: reading.OwnerOption = None,
    since: Annotated[
        datetime | None, options.date_option("Leave out conversations that ended before this.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Curate at most this many.")] = None,
    redo: Annotated[Redo | None, Option(help="Read conversations again.")] = None,
    estimate: options.EstimateOption = False,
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

    place, paths = open_home(home), paths or []
    read = files.over(place.policy(corpus).read)
    selection = replace(reading.selection_of(paths, read, subject), since=since, redo=redo)

    if estimate:
        from memtend.actions.estimate import estimate_run

        figures, seen, findings = estimate_run(
            place, corpus, privacy, selection, limit, block_reader(place)
        )
        print_skips(seen)
        print_json(figures) if as_json else out.print(estimate_in_words(figures))
        for line in findings:
            warn(line)
        raise typer.Exit(Exit.FINDING if seen.unreadable or findings else Exit.DONE)

    if redo is Redo.ALL:
        warn(
            "--redo all adds to what is stored, and reads no conversation that was handed over. "
            "To replace what was learnt, use `memtend rebuild`."
        )
    ensure_corpus(place, corpus, privacy)
    with flow_session(place, corpus):
        from memtend.flows.curate import curate_corpus

        summary = curate_corpus(
            home=place.root,
            corpus=corpus,
            sources=reading.for_prefect(paths),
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
