"""`consolidate`, `forget`, `apply` and `undo`: passes over what is already stored."""

from datetime import datetime
from typing import Annotated

import typer

from memtend.cli import options
from memtend.cli.output import counted, out, print_json
from memtend.cli.session import flow_session, open_home, transaction
from memtend.cli.summaries import conclude, print_changes, tally
from memtend.errors import InputError

app = typer.Typer()

RunArgument = Annotated[str, typer.Argument(metavar="RUN_ID")]


@app.command()
def consolidate(
    corpus: options.CorpusOption,
    dry_run: options.DryRunOption = False,
    yes: options.YesOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Judge the stored memories: merge duplicates, raise conflicts, propose promotions."""
    place = open_home(home)
    with flow_session(place, corpus):
        from memtend.flows.consolidate import consolidate_corpus

        summary = consolidate_corpus(place.root, corpus, approve=yes, dry_run=dry_run)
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
    from memtend.stages.forgetting import forecast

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
    yes: Annotated[bool, typer.Option("--yes", help="Naming the run is approval enough.")] = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Apply exactly the plan that a dry run saved, or that the loss guard held."""
    from memtend.stages.by_hand import local_user
    from memtend.stages.replaying import apply_saved

    with transaction(home) as tx:
        summary = apply_saved(tx, run_id, local_user())
    conclude(tx.home, summary, as_json=as_json)


@app.command()
def undo(
    run_id: RunArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Naming the run is approval enough.")] = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Reverse one run, keeping what was changed since."""
    from memtend.stages import replaying
    from memtend.stages.by_hand import local_user

    with transaction(home) as tx:
        summary = replaying.undo(tx, run_id, local_user())
    conclude(tx.home, summary, as_json=as_json)
