"""`memory export` and `memory sync`: a corpus as a file."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import changing, open_home
from memtend.cli.output import harmless, harmless_json
from memtend.cli.summaries import conclude
from memtend.errors import InputError

app = typer.Typer()


class ExportFormat(StrEnum):
    MARKDOWN = "markdown"
    JSONL = "jsonl"


@app.command()
def export(
    corpus: options.CorpusOption,
    format: Annotated[
        ExportFormat | None, Option(help="Markdown, unless --output ends in .jsonl.")
    ] = None,
    output: Annotated[
        Path | None, Option(dir_okay=False, help="The file to write, in place of standard output.")
    ] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
) -> None:
    """Write a corpus as Markdown for `memory sync`, or as JSON Lines for `import`."""
    from memtend.actions.export import as_json_lines, as_markdown

    is_jsonl = (
        format is ExportFormat.JSONL if format else output and output.suffix.lower() == ".jsonl"
    )
    text = (as_json_lines if is_jsonl else as_markdown)(open_home(home), corpus)
    if is_jsonl:
        text = harmless_json(text)
    elif not output and sys.stdout.isatty():
        # A file must keep every character, or syncing it would edit the memory.
        text = harmless(text)
    content = text.encode()
    if not output:
        # As bytes, so that it is UTF-8 whatever the terminal's encoding is.
        sys.stdout.buffer.write(content)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error


@app.command()
def sync(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="An edited Markdown export.")
    ],
    corpus: options.CorpusOption,
    encoding: Annotated[str, Option(help="The file's text encoding.")] = "utf-8-sig",
    yes: options.YesOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Apply the edits, additions and removals in an exported document."""
    from memtend.actions import document, sync
    from memtend.actions.manual_run import local_user

    try:
        text = file.read_text(encoding=encoding)
    except (UnicodeError, LookupError):
        raise InputError(
            f"{file} cannot be read as {encoding}. Name its encoding, such as --encoding utf-16."
        ) from None
    with changing(home) as place:
        try:
            summary = sync.sync(place, corpus, document.read(text), local_user(), approved=yes)
        except document.DocumentError as error:
            raise InputError(f"{file} was not synced. {error}") from None
    conclude(place, summary, as_json=as_json)
