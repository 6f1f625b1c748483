"""`consolidate`, `forget`, `apply` and `undo`: passes over what is already stored."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memtend.cli import options
from memtend.cli.opening import flow_session, open_home, transaction
from memtend.cli.output import counted, out, print_json
from memtend.cli.summaries import conclude, print_changes, tally
from memtend.errors import InputError

if TYPE_CHECKING:
    from memtend.schemas.run import RunSummary
    from memtend.store.database import Transaction

app = typer.Typer()

RunArgument = Annotated[str, typer.Argument(metavar="RUN_ID")]
NeedlessYesOption = Annotated[
    bool, typer.Option("--yes", help="Naming the run is approval enough.")
]


@app.command()
def consolidate(
    corpus: options.CorpusOption,
    everything: Annotated[
        bool, typer.Option("--all", help="Judge every memory, not only new and changed ones.")
    ] = False,
    dry_run: options.DryRunOption = False,
    yes: options.YesOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Judge the stored memories: merge duplicates, raise conflicts, propose promotions."""
    place = open_home(home)
    with flow_session(place, corpus):
        from memtend.flows.consolidate import consolidate_corpus

        summary = consolidate_corpus(
            place.root, corpus, approve=yes, dry_run=dry_run, everything=everything
        )
    conclude(place, summary, as_json=as_json)


@app.command()
def forget(
    corpus: options.CorpusOption,
    dry_run: options.DryRunOption = False,
    as_of: Annotated[
        datetime | None, options.date_option("With --dry-run: show what would be gone by then.")
    ] = None,
    yes: options.YesOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Enforce the forgetting policy."""
    place = open_home(home)
    if as_of is None:
        with flow_session(place, corpus):
            from memtend.flows.forget import forget_corpus

            summary = forget_corpus(place.root, corpus, approve=yes, dry_run=dry_run)
        conclude(place, summary, as_json=as_json)
        return

    if not dry_run:
        raise InputError("--as-of only looks ahead. Use it with --dry-run.")
    from memtend.pipeline.forget import forecast

    changes, past_retention = forecast(place, corpus, as_of)
    if as_json:
        print_json({"as_of": as_of, "changes": changes, "past_retention": past_retention})
        return
    print_changes(changes)
    gone = counted(sum(change.after is None for change in changes), "memory", "memories")
    out.print(f"By {as_of:%Y-%m-%d}, {gone} would be gone, unless confirmed or recalled meanwhile.")
    if past_retention:
        out.print(f"Past retention by then: {tally(past_retention)}.")


@app.command()
def apply(
    run_id: RunArgument,
    yes: NeedlessYesOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Apply exactly the plan that a dry run saved, or that the loss guard held."""
    from memtend.actions.saved_plans import apply_saved

    _act_on_run(apply_saved, run_id, home, as_json)


@app.command()
def undo(
    run_id: RunArgument,
    yes: NeedlessYesOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Reverse one run, keeping what was changed since, or finish one that is partly undone."""
    from memtend.actions.undo import undo as undo_run

    _act_on_run(undo_run, run_id, home, as_json)


def _act_on_run(
    action: "Callable[[Transaction, str, str], RunSummary]", prefix: str, root: Path, as_json: bool
) -> None:
    from memtend.actions.ids import run_named
    from memtend.actions.manual_run import local_user

    run_id = run_named(open_home(root), prefix)
    with transaction(root) as tx:
        summary = action(tx, run_id, local_user())
    conclude(tx.home, summary, as_json=as_json)
