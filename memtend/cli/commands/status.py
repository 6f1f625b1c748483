"""`status`: how each corpus stands, and whether the sweep is running."""

from datetime import timedelta
from typing import TYPE_CHECKING

import typer

from memtend.cli import options
from memtend.cli.opening import open_home
from memtend.cli.output import out, plain, print_json, warn
from memtend.cli.summaries import tally

if TYPE_CHECKING:
    from memtend.home import Home
    from memtend.schemas.status import CorpusStatus

app = typer.Typer()

_TIME = "%Y-%m-%d %H:%M UTC"
_BY_HAND = {"curate": "run", "consolidate": "consolidate", "forget": "forget"}


@app.command()
def status(
    corpus: options.AnyCorpusOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Show how each corpus stands, and when the sweep last ran."""
    from memtend.deployments.connection import service_url
    from memtend.deployments.definitions import sweep_interval
    from memtend.publish.backlog import corpora_behind
    from memtend.rules.schedule import sweep_has_stopped
    from memtend.settings import corpora_named
    from memtend.store.database import Store
    from memtend.store.queries.status import last_sweep, of_corpora
    from memtend.store.tables import corpora

    place = open_home(home)
    place.policy()  # Bad settings are worth hearing about here.
    with Store(place).read() as tx:
        if corpus:
            corpora.get(tx, corpus)
        found = [_as_it_is(place, each) for each in of_corpora(tx) if corpus in (None, each.name)]
        sweep = last_sweep(tx)
        unknown = corpora_named(place.settings) - {each.name for each in corpora.every(tx)}
    stopped = sweep is not None and sweep_has_stopped(sweep.swept_at, sweep_interval(), tx.now)
    url = service_url(place)
    behind = [name for name in corpora_behind(place) if corpus in (None, name)]

    if as_json:
        swept = {"last_ran_at": sweep and sweep.swept_at, "stopped": stopped}
        facts = {"corpora": found, "unpublished": behind, "sweep": swept, "prefect_api_url": url}
        print_json({"home": place.root, **facts})
    else:
        for each in found:
            _print_corpus(each)
        if not found:
            out.print("There is no corpus yet. `memtend run` makes one.")
        never = "has never run. `memtend up` or `memtend deploy` schedules it"
        out.print(f"The sweep {f'last ran at {sweep.swept_at:{_TIME}}' if sweep else never}.")
        if url:
            out.print(f"`memtend up` is running at {url.removesuffix('/api')}.")
    for name in sorted(unknown):
        warn(f"The settings have a [corpora.{name}] table, but there is no such corpus yet.")
    if behind:
        warn(
            f"What is published of {', '.join(behind)} is behind the store. Nothing that was "
            "removed is recalled. The next run, change or sweep publishes the rest."
        )
    if stopped:
        warn("The sweep has stopped. Start `memtend up`, or check the worker and its schedule.")


def _as_it_is(home: "Home", corpus: "CorpusStatus") -> "CorpusStatus":
    """A run that holds no lock has died, though no later run or sweep has recorded it yet."""
    from memtend.schemas.run import RunStatus

    run = corpus.last_run
    if run and run.status is RunStatus.RUNNING and not home.is_locked(f"corpus-{corpus.name}"):
        return corpus.but(last_run=run.but(status=RunStatus.CRASHED))
    return corpus


def _print_corpus(corpus: "CorpusStatus") -> None:
    run, age = corpus.last_run, round(corpus.backlog_age_seconds)
    state = "" if corpus.enabled else ", disabled"
    out.print(f"{corpus.name} ({corpus.privacy}, engine {corpus.engine}{state})", style="bold")
    untried = ", ".join(
        f"`memtend {_BY_HAND[flow]} --corpus {corpus.name}`" for flow in corpus.never_run_by_hand
    )
    lines = {
        "memories": f"{corpus.memories:,}, of {corpus.tokens:,} tokens",
        "conversations": tally(corpus.conversations),
        "backlog": age and f"the oldest has been due for {timedelta(seconds=age)}",
        "open reviews": tally(corpus.open_reviews),
        "last run": run and f"{run.flow} {run.id}, {run.status}, {run.started_at:{_TIME}}",
        "error": run and run.error,
        "not scheduled": untried and f"until it has succeeded by hand: {untried}",
    }
    for label, line in lines.items():
        if line:
            out.print(plain(f"  {label:<14}{line}"), soft_wrap=True)
