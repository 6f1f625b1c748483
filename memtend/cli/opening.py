"""What commands do around their work: open the home, run a flow, publish."""

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from memtend.cli.output import err, warn
from memtend.errors import InputError, MemtendError

if TYPE_CHECKING:
    from memtend.home import Home
    from memtend.schemas.policy import Privacy
    from memtend.store.database import Transaction


def open_home(root: Path) -> "Home":
    """The home, once any erasure that crashed half way has been finished."""
    from memtend.home import Home

    home = Home(root)
    if home.erasing.exists():
        from memtend.actions.erase import finish_pending

        for receipt in finish_pending(home):
            warn(f"Finished the erasure {receipt.request_id}, which had been interrupted.")
    return home


def confirm(question: str, *, otherwise: str) -> None:
    try:
        agreed = typer.confirm(question, err=True)
    except typer.Abort:
        raise InputError(f"{otherwise} Confirm at the prompt, or with --yes.") from None
    if not agreed:
        raise typer.Abort


def ensure_corpus(home: "Home", name: str, privacy: "Privacy | None") -> None:
    from memtend.actions.manage_corpus import ensure
    from memtend.home import checked_name
    from memtend.store.database import Store

    home.policy(checked_name(name))  # Bad settings are reported before anything is created.
    corpus, created = ensure(Store.create(home), name, privacy)
    if created:
        err.print(f"Created a new corpus. {corpus.statement}", style="dim", soft_wrap=True)


def block_reader(home: "Home") -> Callable[[str], object]:
    """For a command with no flow. It connects to Prefect only if a source needs a block."""

    def read(block: str) -> object:
        from memtend.deployments.connection import prefect_session

        with prefect_session(home):
            from memtend.flows.runtime.blocks import read_block

            return read_block(block)

    return cache(read)


@contextmanager
def changing(root: Path) -> Iterator["Home"]:
    """For a change that needs no flow. It is published at the end."""
    from memtend.pipeline.publish import publish_small_change, publish_what_can_be

    home = open_home(root)
    try:
        yield home
    except MemtendError:
        publish_what_can_be(home)
        raise
    if not publish_small_change(home):
        err.print("warehouse.duckdb follows at the next flow or `memtend sql`.", style="dim")


@contextmanager
def transaction(root: Path) -> Iterator["Transaction"]:
    from memtend.store.database import Store

    with changing(root) as home, Store(home).write() as tx:
        yield tx


@contextmanager
def flow_session(home: "Home", corpus: str | None = None) -> Iterator[None]:
    """Connect to Prefect, and show a flow's progress in place of its log."""
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    from memtend.deployments.connection import prefect_session
    from memtend.rules.corpus_gates import require_enabled
    from memtend.store.database import Store
    from memtend.store.tables import corpora

    collect_less()
    # What is plainly wrong is reported before the wait for a server.
    home.policy()
    with Store(home).read() as tx:
        if corpus is not None:
            require_enabled(corpora.get(tx, corpus))
    columns = (SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False
    ) as display:
        bar = display.add_task("starting Prefect", total=None)
        with prefect_session(home):
            from memtend.flows.runtime.progress import batch_watcher
            from memtend.tasks.runtime.reporting import stage_watcher
            from memtend.tasks.runtime.withholding import disclosing

            stages = stage_watcher.set(lambda stage: display.update(bar, description=stage))
            batches = batch_watcher.set(
                lambda batch: display.update(bar, completed=batch.done, total=batch.total or None)
            )
            try:
                with disclosing():
                    yield
            finally:
                stage_watcher.reset(stages)
                batch_watcher.reset(batches)


def collect_less() -> None:
    """Imports make many objects that all stay. Searching them costs a flow seconds."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
