"""`rebuild`: learning a corpus again, on the side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from memtend.cli import options, reading
from memtend.cli import rebuild_results as show
from memtend.cli.opening import block_reader, changing, confirm, flow_session, open_home
from memtend.cli.output import err, out, print_json
from memtend.cli.summaries import estimate_in_words, finish, print_skips
from memtend.errors import InputError

if TYPE_CHECKING:
    from memtend.home import Home
    from memtend.pipeline.extract.reading import Selection
    from memtend.schemas.assessment import RecallQuestion

app = typer.Typer()


@app.command()
@options.with_groups
def rebuild(
    corpus: options.CorpusOption,
    paths: reading.SourcesArgument = None,
    subject: reading.OwnerOption = None,
    questions: Annotated[
        Path | None, Option(help="Questions and answers, to show how `assess recall` would move.")
    ] = None,
    budget: Annotated[
        int, Option(min=1, help="Tokens for each recall of --questions.")
    ] = options.RECALL_BUDGET,
    estimate: options.EstimateOption = False,
    yes: Annotated[bool, Option("--yes", help="Start without an estimate or a question.")] = False,
    drop: Annotated[bool, Option("--drop", help="Drop the rebuild that waits.")] = False,
    *,
    files: reading.SourceOptions,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Learn a corpus again with the present engine and policy, and save the changes as a plan.

    With no PATH, it reads the corpus's `sources`. Nothing changes until `memtend apply`.
    """
    from pydantic import SecretStr

    if drop:
        if paths or questions or estimate:
            raise InputError("--drop starts no rebuild. Give it only --corpus.")
        _drop(home, corpus, as_json)
        return
    place = open_home(home)
    selection = reading.selection_of(paths, files.over(place.policy(corpus).read), subject)
    asked = _questions(questions, subject) if questions else None
    if "-" in selection.paths and not (yes or estimate):
        raise InputError("Standard input cannot be read twice. Add --yes, or else --estimate.")
    if estimate:
        _estimate(place, corpus, selection, as_json)
        return
    if not yes:
        _ask_first(place, corpus, selection)

    with flow_session(place, corpus):
        from memtend.flows.curate import curate_corpus

        summary = curate_corpus(
            home=place.root,
            corpus=corpus,
            sources=reading.for_prefect(selection.paths),
            read=selection.options,
            subject=SecretStr(subject) if subject else None,
            rebuild=True,
        )
    show.conclude(place, summary, asked, budget, as_json=as_json)


def _questions(path: Path, subject: str | None) -> "list[RecallQuestion]":
    """Read first, so that a slip in them costs no rebuild."""
    from memtend.reports.assessments.questions import read_questions
    from memtend.reports.assessments.recall import scorable_among

    found = scorable_among(read_questions(path, "utf-8-sig"))
    return [question.but(subject=question.subject or subject) for question in found]


def _estimate(home: "Home", corpus: str, selection: "Selection", as_json: bool) -> None:
    from memtend.actions.rebuild import estimate_rebuild

    figures, report = estimate_rebuild(home, corpus, selection, block_reader(home))
    print_skips(report.reading)
    if as_json:
        print_json({**dict(figures), "coverage": report.coverage})
    else:
        show.print_coverage(report.coverage, out)
        out.print(estimate_in_words(figures), soft_wrap=True)
    finish(report.findings)


def _ask_first(home: "Home", corpus: str, selection: "Selection") -> None:
    """Nobody is asked about what costs nothing."""
    from memtend.actions.rebuild import estimate_rebuild

    figures, report = estimate_rebuild(home, corpus, selection, block_reader(home))
    err.print(estimate_in_words(figures), soft_wrap=True)
    if figures.calls:
        print_skips(report.reading)
        show.print_coverage(report.coverage, err)
        confirm("Go on?", otherwise="Nothing was rebuilt.")


def _drop(root: Path, corpus: str, as_json: bool) -> None:
    from memtend.actions.rebuild import drop

    with changing(root) as home:
        dropped = drop(home, corpus)
    if as_json:
        print_json({"dropped": dropped})
    else:
        out.print(f"Dropped the rebuild {', '.join(dropped)}. {corpus} is as it was.")
