"""`review`: the queue of questions for a person."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text
from typer import Option

from memtend.cli import options
from memtend.cli.opening import changing, open_home
from memtend.cli.output import counted, out, plain, print_json, warn
from memtend.cli.summaries import print_changes, print_summary
from memtend.errors import Exit, InputError
from memtend.schemas.review import ReviewKind

if TYPE_CHECKING:
    from memtend.actions.review import ReviewAnswer, ReviewSession, Settlement
    from memtend.actions.review_items import ReviewItem
    from memtend.home import Home

app = typer.Typer(help="Settle conflicts, promotions, suggestions and held plans.")

IdsArgument = Annotated[list[str] | None, typer.Argument(metavar="[REVIEW_ID]...")]
KindOption = Annotated[ReviewKind | None, Option(help="Only reviews of this kind.")]
AllOption = Annotated[
    bool, Option("--all", help="Every open review that the other options select.")
]
YesOption = Annotated[
    bool, Option("--yes", help="Approve an update even if its memory was reworded since.")
]


@app.command("list")
def list_(
    corpus: options.AnyCorpusOption = None,
    kind: KindOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """List the open reviews: held plans, then the oldest first."""
    from memtend.actions.review import queue

    items = queue(open_home(home), corpus, kind)
    if as_json:
        shown = ("memories", "changes", "conflicts", "obstacle", "cautions")
        print_json([dict(i.review) | {name: getattr(i, name) for name in shown} for i in items])
        return
    reason = None
    for item in items:
        print_item(item, with_reason=item.review.reason != reason)
        reason = item.review.reason
        out.print()
    out.print(f"{counted(len(items), 'open review')}.")
    if items:
        answers = "--changed, or --keep MEMORY_ID|newer|both"
        out.print(f"A conflict: memtend review resolve ID {answers}", style="dim")
        out.print("The others: memtend review approve|reject ID...", style="dim")


def _add_answer(name: str, description: str) -> None:
    @app.command(name, help=description)
    def answer(
        review_ids: IdsArgument = None,
        every: AllOption = False,
        corpus: options.AnyCorpusOption = None,
        kind: KindOption = None,
        yes: YesOption = False,
        home: options.HomeOption = options.DEFAULT_HOME,
        as_json: options.JsonOption = False,
    ) -> None:
        from memtend.actions import review

        chosen = _chosen(home, review_ids, every, corpus, kind)
        _settle(home, chosen, getattr(review, name), _session(yes), as_json)


_add_answer(
    "approve", "Accept promotions, suggestions, rewordings, entries to the core or held plans."
)
_add_answer("reject", "Turn proposals down. They are not made again.")


@app.command()
def resolve(
    review_ids: IdsArgument = None,
    keep: Annotated[str | None, Option(help="A memory's id, newer, older or both.")] = None,
    text: Annotated[str | None, Option(help="One new wording in place of both.")] = None,
    changed: Annotated[
        bool, Option("--changed", help="It changed: the older one ends, and stays as history.")
    ] = False,
    to: Annotated[str, Option(help="With --changed, the id of the one that holds.")] = "newer",
    every: AllOption = False,
    corpus: options.AnyCorpusOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Settle conflicts: keep one side or both, say that it changed, or give a new wording."""
    from memtend.actions import review

    chosen = _chosen(home, review_ids, every, corpus, ReviewKind.CONFLICT)
    session = _session()
    if changed and keep is None and text is None:
        _settle(home, chosen, lambda tx, i, s: review.changed(tx, i, s, to), session, as_json)
    elif changed or to != "newer":
        raise InputError("--changed goes alone, or with --to.")
    elif keep is not None and text is None:
        _settle(home, chosen, lambda tx, i, s: review.keep(tx, i, keep, s), session, as_json)
    elif text is not None and keep is None and len(chosen) == 1:
        with changing(home) as place:
            summary = review.reword(place, chosen[0], text, session)
        _report(place, review.Settlement(settled=1, runs=(summary,)), as_json)
    else:
        raise InputError("Give --keep or --changed, or else --text for one conflict.")


def print_item(item: "ReviewItem", *, with_reason: bool) -> None:
    review = item.review
    out.print(Text.assemble((f"{review.id} ", "bold"), f"{review.kind} in {review.corpus}"))
    if review.reason and with_reason:
        out.print(plain(f"  {review.reason}", "dim"), soft_wrap=True)
    for memory in item.memories:
        label = plain(f"  {memory.id} {memory.last_said_at:%Y-%m-%d} ", "dim")
        out.print(label + plain(memory.text), soft_wrap=True)
    if review.proposal:
        what = "kept if it changed" if review.kind is ReviewKind.CONFLICT else "proposed"
        out.print(plain(f"  {what}: {review.proposal}"), soft_wrap=True)
    print_changes(item.changes)
    for line in _warnings(item):
        out.print(plain(f"  {line}", "yellow"), soft_wrap=True)


def _warnings(item: "ReviewItem") -> Iterator[str]:
    for answer, cautions in item.cautions.items():
        if cautions:
            yield f"{answer}: {' '.join(cautions)}"
    if item.obstacle:
        yield f"It cannot be approved: {item.obstacle}."
    if item.conflicts:
        yield f"Also disputed in {', '.join(item.conflicts)}."
    if item.outdated:
        yield f"Left out, as their memories have changed since: {counted(item.outdated, 'step')}."


def _session(yes: bool = False) -> "ReviewSession":
    from memtend.actions.manual_run import local_user
    from memtend.actions.review import ReviewSession

    return ReviewSession(local_user(), confirmed=yes)


def _chosen(
    root: Path, ids: list[str] | None, every: bool, corpus: str | None, kind: ReviewKind | None
) -> list[str]:
    from memtend.actions.ids import reviews_named
    from memtend.actions.review import queue

    if bool(ids) == every:
        raise InputError("Name the reviews, or select them with --all.")
    if every and kind is None:
        raise InputError("With --all, say which --kind, so that nothing is settled unseen.")
    if ids:
        return reviews_named(open_home(root), ids)
    return [item.review.id for item in queue(open_home(root), corpus, kind)]


def _settle(
    root: Path, ids: list[str], answer: "ReviewAnswer", session: "ReviewSession", as_json: bool
) -> None:
    from memtend.actions.review import settle_each

    with changing(root) as home:
        settlement = settle_each(home, ids, answer, session)
    _report(home, settlement, as_json)


def _report(home: "Home", settlement: "Settlement", as_json: bool) -> None:
    if as_json:
        print_json(settlement)
    else:
        for run in settlement.runs:
            print_summary(home, run)
        out.print(f"Settled {counted(settlement.settled, 'review')}.")
    findings = [*settlement.passed_over, *(f for run in settlement.runs for f in run.findings)]
    for line in (*(note for run in settlement.runs for note in run.notes), *findings):
        warn(line)
    if findings:
        raise typer.Exit(Exit.FINDING)
