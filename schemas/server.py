"""Settings of the HTTP server, and what a token allows."""

from enum import StrEnum

from pydantic import Field, PositiveInt

from memtend.schemas.base import Frozen, UtcTime


class Server(Frozen):
    host: str = Field("127.0.0.1", description="The address that `memtend serve` listens on.")
    port: int = Field(4280, ge=0, le=65_535, description="Its port. 0 takes any free one.")
    max_body_bytes: int = Field(8_000_000, ge=10_000, description="The largest request body.")
    requests_per_minute: PositiveInt = Field(1200, description="Requests that one token may make.")
    subject_requests_per_minute: PositiveInt = Field(
        600, description="Those of a service's token that may be for one subject."
    )
    waiting_writes: PositiveInt = Field(
        256, description="Requests that may wait for the store. More get 503."
    )
    workers: PositiveInt = Field(1, description="Processes. Each has these limits of its own.")
    allowed_origins: tuple[str, ...] = Field(
        (), description="Sites whose pages may call the MCP tools, as `https://app.example.com`."
    )
    sign_in_hours: float = Field(12, gt=0, description="How long a sign-in to the page lasts.")


class TokenRole(StrEnum):
    READ = "read"
    SUGGEST = "suggest"
    WRITE = "write"
    OPERATE = "operate"
    MONITOR = "monitor"

    def includes(self, other: "TokenRole") -> bool:
        return other == self or other in _INCLUDED.get(self, ())


# `operate` is older than `write`, and a token that exists must gain no power.
_INCLUDED = {
    TokenRole.SUGGEST: (TokenRole.READ,),
    TokenRole.WRITE: (TokenRole.READ, TokenRole.SUGGEST),
    TokenRole.OPERATE: (TokenRole.READ, TokenRole.SUGGEST, TokenRole.MONITOR),
}


class Token(Frozen):
    """A token without its secret."""

    name: str
    role: TokenRole
    corpora: tuple[str, ...]
    subject: str | None = None
    created_at: UtcTime
