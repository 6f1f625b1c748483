"""The options of commands that read files."""

from typing import TYPE_CHECKING, Annotated

from pydantic import ValidationError
from typer import Argument, Option

from memtend.errors import InputError, explain
from memtend.schemas.policy import Privacy

if TYPE_CHECKING:
    from memtend.schemas.reading import ReadOptions

PATHS_HELP = "Files, folders, globs or archives; - is standard input."

PathsArgument = Annotated[list[str], Argument(metavar="PATH...", help=PATHS_HELP)]
PrivacyOption = Annotated[
    Privacy | None, Option(help="A new corpus's level, shared by default. It is fixed.")
]
FormatOption = Annotated[
    str | None,
    Option("--format", help="Such as chatgpt, table or mem0. By default the files' shape tells."),
]
EncodingOption = Annotated[str | None, Option(help="The text encoding, if it is not UTF-8.")]
DateFormatOption = Annotated[str | None, Option(help="A strptime pattern, such as %d/%m/%Y.")]
TableOption = Annotated[str | None, Option(help="The table to read in a DuckDB file.")]
ColumnOption = Annotated[
    list[str] | None, Option("--column", metavar="FIELD=NAME", help="Name a table's column.")
]
RoleOption = Annotated[
    list[str] | None, Option("--role", metavar="NAME=ROLE", help="Say which role a name is.")
]


def read_options(
    settings: "ReadOptions", columns: list[str] | None, roles: list[str] | None, **given: str | None
) -> "ReadOptions":
    """The `[read]` settings, overridden by the command line."""
    merged = dict(settings) | {name: value for name, value in given.items() if value}
    merged["columns"] = settings.columns | _pairs("--column", columns)
    merged["roles"] = {**settings.roles, **_pairs("--role", roles)}
    try:
        return settings.model_validate(merged)
    except ValidationError as error:
        raise InputError(f"{explain(error)}.") from error


def _pairs(option: str, values: list[str] | None) -> dict[str, str]:
    if bad := next((value for value in values or () if "=" not in value), None):
        raise InputError(f"{option} takes two names joined by =, not {bad!r}.")
    return dict(value.split("=", 1) for value in values or ())
