"""Settings of the HTTP server, and what a token allows."""

from enum import StrEnum

from pydantic import Field, PositiveInt

from memtend.schemas.base import Frozen, UtcTime


class Server(Frozen):
    host: str = Field("127.0.0.1", description="The address that `memtend serve` listens on.")
    port: int = Field(4280, ge=0, le=65_535, description="Its port. 0 takes any free one.")
    max_body_bytes: int = Field(8_000_000, ge=10_000, description="The largest request body.")
    requests_per_minute: PositiveInt = Field(1200, description="Requests that one token may make.")
    sign_in_hours: float = Field(12, gt=0, description="How long a sign-in to the page lasts.")


class TokenRole(StrEnum):
    """Each role can do all that the ones before it can."""

    READ = "read"
    SUGGEST = "suggest"
    OPERATE = "operate"

    def includes(self, other: "TokenRole") -> bool:
        return list(TokenRole).index(self) >= list(TokenRole).index(other)


class Token(Frozen):
    """A token without its secret."""

    name: str
    role: TokenRole
    corpora: tuple[str, ...]
    subject: str | None = None
    created_at: UtcTime
