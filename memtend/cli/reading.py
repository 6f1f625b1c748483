"""The options of commands that read files."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from pydantic import SecretStr, ValidationError
from typer import Argument, Option

from memtend.errors import InputError, explain
from memtend.schemas.policy import Privacy

if TYPE_CHECKING:
    from memtend.pipeline.extract.reading import Selection
    from memtend.schemas.reading import ReadOptions

PATHS_HELP = "Files, folders, globs, archives or URLs; - is standard input."

PathsArgument = Annotated[list[str], Argument(metavar="PATH...", help=PATHS_HELP)]
SourcesArgument = Annotated[list[str] | None, Argument(metavar="[PATH]...", help=PATHS_HELP)]
OwnerOption = Annotated[str | None, Option(help="The user id of conversations that name none.")]
PrivacyOption = Annotated[
    Privacy | None, Option(help="A new corpus's level, shared by default. It is fixed.")
]
EncodingOption = Annotated[str | None, Option(help="The text encoding, if it is not UTF-8.")]


@dataclass(frozen=True)
class FileOptions:
    format: Annotated[
        str | None,
        Option(help="Such as chatgpt, table or mem0. By default the files' shape tells."),
    ] = None
    encoding: EncodingOption = None
    date_format: Annotated[str | None, Option(help="A strptime pattern, such as %d/%m/%Y.")] = None

    def over(self, settings: "ReadOptions") -> "ReadOptions":
        """The `[read]` settings, overridden by the command line."""
        try:
            return settings.model_validate(dict(settings) | self._overrides(settings))
        except ValidationError as error:
            raise InputError(f"{explain(error)}.") from error

    def _overrides(self, settings: "ReadOptions") -> dict[str, object]:
        return {
            name: value for name, value in vars(self).items() if value and isinstance(value, str)
        }


@dataclass(frozen=True)
class LogOptions(FileOptions):
    """Conversations may also come as tables."""

    table: Annotated[str | None, Option(help="The table or view to read in a database.")] = None
    column: Annotated[
        list[str] | None, Option("--column", metavar="FIELD=NAME", help="Name a table's column.")
    ] = None
    role: Annotated[
        list[str] | None, Option("--role", metavar="NAME=ROLE", help="Say which role a name is.")
    ] = None

    def _overrides(self, settings: "ReadOptions") -> dict[str, object]:
        return super()._overrides(settings) | {
            "columns": settings.columns | _pairs("--column", self.column),
            "roles": {**settings.roles, **_pairs("--role", self.role)},
        }


@dataclass(frozen=True)
class SourceOptions(LogOptions):
    """A run can follow a database's table."""

    cursor: Annotated[
        str | None,
        Option(metavar="COLUMN", help="A database's growing id or time, to read only what is new."),
    ] = None
    look_back: Annotated[
        float | None,
        Option(min=0, help="How late a row may be: minutes for a time (60), or numbers (1,000)."),
    ] = None

    def _overrides(self, settings: "ReadOptions") -> dict[str, object]:
        given = {} if self.look_back is None else {"look_back": self.look_back}
        return super()._overrides(settings) | given


def selection_of(paths: list[str] | None, read: "ReadOptions", subject: str | None) -> "Selection":
    """A missing file is reported before a corpus is made or a server is started."""
    from memtend.pipeline.extract.reading import Selection
    from memtend.sources.reader import Reader

    if subject is not None and not subject.strip():
        raise InputError("--subject is empty.")
    Reader(read).check(paths or [])
    return Selection(paths or [], read, subject)


def for_prefect(paths: Sequence[str]) -> tuple[str | SecretStr, ...]:
    """It stores a flow's parameters, apart from secret ones."""
    from memtend.sources.connectors.urls import may_hold_credentials

    return tuple(SecretStr(path) if may_hold_credentials(path) else path for path in paths)


def _pairs(option: str, values: list[str] | None) -> dict[str, str]:
    if bad := next((value for value in values or () if "=" not in value), None):
        raise InputError(f"{option} takes two names joined by =, not {bad!r}.")
    return dict(value.split("=", 1) for value in values or ())
