"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from memtend.schemas.base import in_utc

DEFAULT_HOME = Path(".memtend")
# Tokens for each question, when recall is assessed.
RECALL_BUDGET = 2000

HomeOption = Annotated[
    Path,
    Option("--home", envvar="MEMTEND_HOME", help="The folder of memtend's store and settings."),
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON alone on standard output.")]
CorpusOption = Annotated[str, Option("--corpus", help="The corpus's name.")]
AnyCorpusOption = Annotated[str | None, Option("--corpus", help="Only this corpus.")]
SubjectOption = Annotated[str | None, Option("--subject", help="A user id.")]
YesOption = Annotated[bool, Option("--yes", help="Approve a plan that the loss guard would hold.")]
EstimateOption = Annotated[
    bool, Option("--estimate", help="Give calls, tokens and cost, and call no model.")
]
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


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one argument, which Typer cannot."""
    own = signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)
    }

    @wraps(command)
    def grouped(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{each.name: given.pop(each.name) for each in fields(group)})
        command(**given)

    flat = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for name, one in own.items()
        for parameter in (signature(groups[name]).parameters.values() if name in groups else [one])
    ]
    grouped.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    grouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return grouped
