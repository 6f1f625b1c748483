"""The command's entry point, and what becomes of errors."""

import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from typer import Abort, Typer, TyperException

from memtend.cli.assess import commands as assess
from memtend.cli.commands import (
    backups,
    corpus,
    demo,
    documents,
    engine,
    erase,
    hook,
    inspect,
    mcp,
    memory,
    models,
    passes,
    rebuild,
    recall,
    redact,
    report,
    review,
    run,
    serve,
    service,
    status,
    tokens,
)
from memtend.cli.output import err, plain
from memtend.errors import Exit, MemtendError

app = Typer(
    name="memtend",
    help="Keep AI agents' long-term memory small, true, private and accountable.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)
memory.app.add_typer(documents.app)
for commands in (
    demo,
    run,
    redact,
    passes,
    rebuild,
    recall,
    erase,
    backups,
    status,
    inspect,
    report,
    service,
    serve,
    mcp,
    hook,
    models,
):
    app.add_typer(commands.app)
_GROUPS = {
    "memory": memory,
    "review": review,
    "corpus": corpus,
    "assess": assess,
    "token": tokens,
    "engine": engine,
}
for name, commands in _GROUPS.items():
    app.add_typer(commands.app, name=name)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"memtend {version('memtend')}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def invoke(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code."""
    try:
        return int(app(list(arguments) or ["--help"], "memtend", standalone_mode=False) or 0)
    except TyperException as error:
        return _fail(f"{error.format_message().rstrip('.')}. See --help.", Exit.BAD_INPUT)
    except MemtendError as error:
        return _fail(error, error.exit_code)
    except Abort:
        return _fail("Stopped.", Exit.FAILED)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Keep Python from complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.DONE
    except OSError as error:
        return _fail(error, Exit.FAILED)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Memories are in every script, whatever the locale claims.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    sys.exit(invoke(sys.argv[1:]))


def _fail(message: object, code: Exit) -> int:
    err.print(plain(message, "red"), soft_wrap=True)
    return code
