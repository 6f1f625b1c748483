"""Options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from memtend.schemas.base import in_utc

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


def date_option(description: str) -> Any:
    def date(text: str) -> datetime:
        try:
            return in_utc(datetime.fromisoformat(text))
        except ValueError:
            raise BadParameter(
                f"write it as 2026-03-04 or 2026-03-04T09:30, not {text!r}."
            ) from None

    return Option(parser=date, metavar="DATE", help=description)
