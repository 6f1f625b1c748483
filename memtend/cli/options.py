"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_HOME = Path(".memtend")

HomeOption = Annotated[
    Path,
    Option("--home", envvar="MEMTEND_HOME", help="The folder of memtend's store and settings."),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON alone on standard output.")]
CorpusOption = Annotated[str, Option("--corpus", help="The corpus's name.")]
AnyCorpusOption = Annotated[str | None, Option("--corpus", help="Only this corpus.")]
SubjectOption = Annotated[str | None, Option("--subject", help="A user id.")]
YesOption = Annotated[bool, Option("--yes", help="Approve a plan that the loss guard would hold.")]
DryRunOption = Annotated[
    bool, Option("--dry-run", help="Show and save the plan, and change no memory.")
]
