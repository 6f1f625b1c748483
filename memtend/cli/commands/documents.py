"""`memory export` and `memory sync`: a corpus as a file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from memtend.cli import options
from memtend.cli.opening import changing, open_home
from memtend.cli.output import harmless, harmless_json, warn
from memtend.cli.summaries import conclude
from memtend.errors import InputError

app = typer.Typer()


class ExportFormat(StrEnum):
    MARKDOWN = "markdown"
    JSONL = "jsonl"
    AGENTS_MD = "agents-md"


_BLOCK_TOKENS = 2000


@app.command()
def export(
    corpus: options.CorpusOption,
    format: Annotated[
        ExportFormat | None, Option(help="Markdown, unless --output ends in .jsonl.")
    ] = None,
    output: Annotated[
        Path | None, Option(dir_okay=False, help="The file to write, in place of standard output.")
    ] = None,
    project: Annotated[
        str | None, Option(help="For agents-md: leave out other projects' memories.")
    ] = None,
    budget: Annotated[
        int | None, Option(min=50, help=f"For agents-md: the most tokens, or else {_BLOCK_TOKENS}.")
    ] = None,
    home: options.HomeOption = options.DEFAULT_HOME,
) -> None:
    """Write Markdown for `memory sync`, JSON Lines for `import`, or a block for an AGENTS.md."""
    from memtend.actions.agents_md import has_block
    from memtend.actions.export import as_json_lines, as_markdown

    if format is ExportFormat.AGENTS_MD:
        _export_block(home, corpus, project, budget or _BLOCK_TOKENS, output)
        return
    if project or budget:
        raise InputError("--project and --budget need --format agents-md.")
    if output and not format and has_block(output):
        raise InputError(f"{output} would be replaced whole. Give --format agents-md.")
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
    with _writing(output):
        output.write_bytes(content)


def _export_block(
    root: Path, corpus: str, project: str | None, budget: int, output: Path | None
) -> None:
    from memtend.actions.agents_md import as_block, keep_in

    block = as_block(open_home(root), corpus, project, budget)
    for note in block.notes:
        warn(note)
    if output:
        with _writing(output):
            keep_in(output, block.text)
    else:
        sys.stdout.buffer.write(block.text.encode())


@contextmanager
def _writing(output: Path) -> Iterator[None]:
    try:
        yield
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
