"""The options of commands that read files."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from pydantic import ValidationError
from typer import Argument, Option

from memtend.errors import InputError, explain
from memtend.schemas.policy import Privacy

if TYPE_CHECKING:
    from memtend.pipeline.extract.reading import Selection
    from memtend.schemas.reading import ReadOptions

PATHS_HELP = "Files, folders, globs or archives; - is standard input."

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

    table: Annotated[str | None, Option(help="The table to read in a DuckDB file.")] = None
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


def selection_of(paths: list[str] | None, read: "ReadOptions", subject: str | None) -> "Selection":
    """A missing file is reported before a corpus is made or a server is started."""
    from memtend.pipeline.extract.reading import Selection
    from memtend.sources.reader import find_files

    if subject is not None and not subject.strip():
        raise InputError("--subject is empty.")
    find_files([path for path in paths or () if path != "-"])
    return Selection(paths or [], read, subject)


def _pairs(option: str, values: list[str] | None) -> dict[str, str]:
    if bad := next((value for value in values or () if "=" not in value), None):
        raise InputError(f"{option} takes two names joined by =, not {bad!r}.")
    return dict(value.split("=", 1) for value in values or ())
