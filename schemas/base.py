"""What every model shares: immutability, times in UTC and the token measure."""

import math
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, JsonValue

CHARS_PER_TOKEN = 4


class Frozen(BaseModel):
    # Errors hide the input because it is users' text, and errors end up in logs.
    model_config = ConfigDict(
        frozen=True, extra="forbid", hide_input_in_errors=True, defer_build=True
    )

    def but(self, **changes: Any) -> Self:
        """A copy with some fields replaced."""
        return self.model_copy(update=changes)


def in_utc(moment: datetime) -> datetime:
    """A time without a zone is taken to be UTC."""
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        # The calendar's last moment is a common way to say "never", in any zone.
        return moment.replace(tzinfo=UTC)


def with_zone(moment: datetime) -> datetime:
    """Its own offset stays, as that says which day it was for the speaker."""
    return moment if moment.tzinfo else in_utc(moment)


UtcTime = Annotated[datetime, AfterValidator(in_utc)]
LocalTime = Annotated[datetime, AfterValidator(with_zone)]
# An application's own labels, by which recall can filter.
Metadata = dict[str, JsonValue]


def count_tokens(text: str) -> int:
    """The measure of every budget. Billing uses the usage that the endpoint reports."""
    return math.ceil(len(text) / CHARS_PER_TOKEN)


def storable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text.encode("utf-8", "replace").decode("utf-8")
