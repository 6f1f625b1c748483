"""`erase`: removing a person, with a receipt."""

from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from memtend.cli import options
from memtend.cli.opening import confirm, flow_session, open_home
from memtend.cli.output import err, out, plain, print_json, warn
from memtend.errors import Exit, InputError
from memtend.schemas.erasure import Preview, Receipt, Target

if TYPE_CHECKING:
    from memtend.home import Home

app = typer.Typer()

PreviewOption = Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")]
ConfirmOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


@app.command()
def erase(
    subject: options.SubjectOption = None,
    conversation: Annotated[str | None, typer.Option(help="A conversation's id.")] = None,
    corpus: options.AnyCorpusOption = None,
    dry_run: PreviewOption = False,
    yes: ConfirmOption = False,
    home: options.HomeOption = options.DEFAULT_HOME,
    as_json: options.JsonOption = False,
) -> None:
    """Remove a person or a conversation, down to the bytes. This cannot be undone."""
    if (subject is None) == (conversation is None):
        raise InputError("Name either a --subject or a --conversation.")
    target = Target.CONVERSATION if subject is None else Target.SUBJECT
    name = subject or conversation or ""
    carry_out(open_home(home), target, name, corpus, dry_run=dry_run, yes=yes, as_json=as_json)


def carry_out(
    home: "Home",
    target: Target,
    name: str,
    corpus: str | None,
    *,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    from memtend.actions import erase as erasing
    from memtend.actions.manual_run import local_user

    preview = erasing.preview(home, target, name, corpus)
    unknown = not preview.removed and target is not Target.CORPUS
    if unknown:
        warn(f"Nothing of that {target} is stored. Check the spelling.")
    if dry_run:
        print_json(preview) if as_json else out.print(_forecast(preview), soft_wrap=True)
    else:
        if not yes:
            err.print(_forecast(preview), soft_wrap=True)
            confirm("It cannot be undone. Go on?", otherwise="Nothing was erased.")
        with flow_session(home):
            from memtend.flows.erase import erase

            request = erasing.request(home, target, name, corpus, local_user())
            [receipt] = erase(home.root, request)
        print_json(receipt) if as_json else _print_receipt(receipt)
    if unknown:
        raise typer.Exit(Exit.FINDING)


def _forecast(preview: Preview) -> Text:
    listed = ", ".join(f"{what} ({count:,})" for what, count in preview.removed.items())
    lines = [f"This would erase {listed or 'nothing'}."]
    for memory in preview.protected:
        fate = f"would go back to: {memory.becomes}" if memory.becomes else "would be deleted."
        lines += [f"Protected memory {memory.id} in {memory.corpus}: {memory.text}", f"  It {fate}"]
    return plain("\n".join(lines))


def _print_receipt(receipt: Receipt) -> None:
    when = f"{receipt.requested_at:%Y-%m-%d %H:%M:%S} UTC"
    out.print(f"Erasure {receipt.request_id} of a {receipt.target}, requested {when}", style="bold")
    sections = {
        "Removed": [f"{what}: {count:,}" for what, count in receipt.removed.items()] or ["nothing"],
        "Checked": receipt.checked,
        "Out of reach": receipt.out_of_reach,
        "Keep this for `memtend restore --receipts`": receipt.codes,
    }
    for heading, lines in sections.items():
        out.print(f"{heading}:")
        for line in lines:
            out.print(f"  - {line}", soft_wrap=True)
