"""`review`: the queue of questions for a person."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text
from typer import Option

from memtend.cli import options
from memtend.cli.output import counted, out, plain, print_json, warn
from memtend.cli.session import changing, open_home
from memtend.cli.summaries import print_changes
from memtend.errors import Exit, InputError
from memtend.schemas.review import ReviewKind
from memtend.schemas.run import RunStatus

if TYPE_CHECKING:
    from memtend.schemas.run import RunSummary
    from memtend.stages.reviewing import Item
    from memtend.warehouse.store import Transaction

app = typer.Typer(help="Settle conflicts, promotions, suggestions and held plans.")

IdsArgument = Annotated[list[str] | None, typer.Argument(metavar="[REVIEW_ID]...")]
KindOption = Annotated[ReviewKind | None, Option(help="Only reviews of this kind.")]
AllOption = Annotated[
    bool, Option("--all", help="Every open review that the other options select.")
]


@app.command("list")
def list_(
    corpus: options.AnyCorpusOption = None,
    kind: KindOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """List the open reviews, those about the most-used memories first."""
    from memtend.stages.reviewing import queue

    items = queue(open_home(home), corpus, kind)
    if as_json:
        print_json(
            [{**dict(i.review), "memories": i.memories, "changes": i.changes} for i in items]
        )
        return
    for item in items:
        print_item(item)
        out.print()
    out.print(f"{counted(len(items), 'open review')}.")


@app.command()
def approve(
    review_ids: IdsArgument = None,
    every: AllOption = False,
    corpus: options.AnyCorpusOption = None,
    kind: KindOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Accept promotions, suggestions, rewordings, entries to the core or held plans."""
    from memtend.stages import reviewing

    _settle(home, _chosen(home, review_ids, every, corpus, kind), reviewing.approve, as_json)


@app.command()
def reject(
    review_ids: IdsArgument = None,
    every: AllOption = False,
    corpus: options.AnyCorpusOption = None,
    kind: KindOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Turn proposals down. They are not made again."""
    from memtend.stages import reviewing

    _settle(home, _chosen(home, review_ids, every, corpus, kind), reviewing.reject, as_json)


@app.command()
def resolve(
    review_ids: IdsArgument = None,
    keep: Annotated[str | None, Option(help="A memory's id, newer, older or both.")] = None,
    text: Annotated[str | None, Option(help="One new wording in place of both.")] = None,
    every: AllOption = False,
    corpus: options.AnyCorpusOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Settle conflicts: keep one side, both, or a new wording."""
    from memtend.stages import reviewing
    from memtend.stages.by_hand import local_user

    chosen = _chosen(home, review_ids, every, corpus, ReviewKind.CONFLICT)
    if keep is not None and text is None:
        _settle(home, chosen, lambda tx, i, actor: reviewing.keep(tx, i, keep, actor), as_json)
    elif text is not None and keep is None and len(chosen) == 1:
        with changing(home) as place:
            summary = reviewing.reword(place, chosen[0], text, local_user())
        _report([summary], as_json)
    else:
        raise InputError("Give --keep, or else --text for one conflict.")


def print_item(item: "Item") -> None:
    review = item.review
    out.print(Text.assemble((f"{review.id} ", "bold"), f"{review.kind} in {review.corpus}"))
    if review.reason:
        out.print(plain(f"  {review.reason}", "dim"), soft_wrap=True)
    for memory in item.memories:
        label = plain(f"  {memory.id} {memory.created_at:%Y-%m-%d} ", "dim")
        out.print(label + plain(memory.text), soft_wrap=True)
    if review.proposal:
        out.print(plain(f"  proposed: {review.proposal}"), soft_wrap=True)
    print_changes(item.changes)


def _chosen(
    root: Path, ids: list[str] | None, every: bool, corpus: str | None, kind: ReviewKind | None
) -> list[str]:
    from memtend.stages.reviewing import queue

    if bool(ids) == every:
        raise InputError("Name the reviews, or select them with --all.")
    if every and kind is None:
        raise InputError("With --all, say which --kind, so that nothing is settled unseen.")
    return ids or [item.review.id for item in queue(open_home(root), corpus, kind)]


def _settle(
    root: Path,
    ids: list[str],
    answer: Callable[["Transaction", str, str], "RunSummary"],
    as_json: bool,
) -> None:
    from memtend.stages.by_hand import local_user
    from memtend.stages.reviewing import settle_each

    with changing(root) as home:
        summaries = settle_each(home, ids, answer, local_user())
    _report(summaries, as_json)


def _report(summaries: list["RunSummary"], as_json: bool) -> None:
    if as_json:
        print_json(summaries)
    else:
        settled = sum(summary.status is not RunStatus.STOPPED for summary in summaries)
        out.print(f"Settled {counted(settled, 'review')}.")
    findings = [finding for summary in summaries for finding in summary.findings]
    for finding in findings:
        warn(finding)
    if findings:
        raise typer.Exit(Exit.FINDING)
