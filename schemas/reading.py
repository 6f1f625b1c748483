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
    table: str | None = Field(None, description="The table or view to read in a database.")
    cursor: str | None = Field(
        None, description="A column of that table that grows with new rows: an id or a time."
    )
    look_back: float | None = Field(
        None,
        ge=0,
        le=1e15,
        description="How far behind the cursor a late row may arrive. For a time it is in "
        "minutes, and 60 if unset. For a number it is 1,000 if unset.",
    )
    credential_blocks: dict[str, str] = Field(
        {}, description="Prefect Secret blocks with credentials, as start of URL = block."
    )
    columns: dict[str, str] = Field({}, description="Column names, as field = column.")
    roles: dict[str, Role] = Field({}, description="Other names for roles, as name = role.")


class Position(Frozen):
    """How far a table has been read."""

    # The cursor's value, as text.
    reached: str | None = None
    # The rows that lay within the look-back. None while a read is unfinished.
    recent_rows: int | None = None


class Unreadable(Frozen):
    """A record that was skipped. The reason never quotes what was said."""

    path: str
    position: str
    reason: str

    def __str__(self) -> str:
        return f"{self.path}, {self.position}: {self.reason}"
