"""How input files are read."""

from pydantic import Field

from memtend.schemas.base import Frozen
from memtend.schemas.conversation import Role


class ReadOptions(Frozen):
    format: str | None = Field(None, description="The files' format; by default their shape tells.")
    encoding: str = Field("utf-8-sig", description="The text encoding of the files.")
    date_format: str | None = Field(
        None, description="A strptime pattern, for dates as ambiguous as 03/04/2026."
    )
    table: str | None = Field(None, description="The table to read in a DuckDB file.")
    columns: dict[str, str] = Field({}, description="Column names, as field = column.")
    roles: dict[str, Role] = Field({}, description="Other names for roles, as name = role.")


class Unreadable(Frozen):
    """A record that was skipped. The reason never quotes what was said."""

    path: str
    position: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path}, {self.position}: {self.reason}"
