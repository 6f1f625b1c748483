"""`corpus`: listing, switching and deleting corpora."""

from pathlib import Path
from typing import Annotated

import typer

from memtend.cli import options
from memtend.cli.commands import erase
from memtend.cli.opening import changing, open_home
from memtend.cli.output import out, print_json, print_table
from memtend.errors import InputError
from memtend.schemas.erasure import Target

app = typer.Typer(help="List, enable, disable and delete corpora.")

NameArgument = Annotated[str | None, typer.Argument(metavar="NAME", help="The corpus's name.")]
NameOption = Annotated[str | None, typer.Option("--corpus", help="The same as NAME.")]


@app.command("list")
def list_(
    home: options.HomeOption = options.DEFAULT_HOME, as_json: options.JsonOption = False
) -> None:
    """List the corpora."""
    from memtend.store.database import Store
    from memtend.store.tables import corpora

    with Store(open_home(home)).read() as tx:
        every = corpora.every(tx)
    if as_json:
        print_json([corpus.model_dump() for corpus in every])
        return
    rows = ((c.name, c.privacy, c.engine, "enabled" if c.enabled else "disabled") for c in every)
    print_table(["corpus", "privacy", "engine", "state"], rows)


@app.command()
def enable(
    name: NameArgument = None,
    corpus: NameOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Curate and serve a corpus, with the engine that this process is set up for."""
    _switch(home, _one_of(name, corpus), enabled=True, as_json=as_json)


@app.command()
def disable(
    name: NameArgument = None,
    corpus: NameOption = None,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Stop curating and serving a corpus. What it holds is kept."""
    _switch(home, _one_of(name, corpus), enabled=False, as_json=as_json)


@app.command()
def delete(
    name: NameArgument = None,
    corpus: NameOption = None,
    dry_run: erase.PreviewOption = False,
    yes: erase.ConfirmOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Remove a corpus and its persona, as thoroughly as erasure does."""
    name = _one_of(name, corpus)
    erase.carry_out(
        open_home(home), Target.CORPUS, name, name, dry_run=dry_run, yes=yes, as_json=as_json
    )


def _switch(root: Path, name: str, *, enabled: bool, as_json: bool) -> None:
    from memtend.actions.manage_corpus import switch
    from memtend.actions.manual_run import local_user
    from memtend.schemas.corpus import EngineChoice

    with changing(root) as home:
        engine = EngineChoice.of(home.policy(name)) if enabled else None
        corpus = switch(home, name, local_user(), enabled=enabled, engine=engine)
        # It holds from here on, even if bad settings then stop the publish.
        if as_json:
            print_json({**corpus.model_dump(), "statement": corpus.statement})
        else:
            out.print(corpus.statement if enabled else f"{name} is now neither curated nor served.")


def _one_of(name: str | None, corpus: str | None) -> str:
    if (name is None) == (corpus is None):
        raise InputError("Name one corpus.")
    return name or corpus or ""
