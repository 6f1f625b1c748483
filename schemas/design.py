"""Design specs: a memory system described in JSON, so that it can be assessed before it exists."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from memtend.schemas.base import Frozen

Amount = Annotated[float, Field(ge=0, le=1e15, allow_inf_nan=False)]


class Construction(Frozen):
    records_per_day: Amount
    prompt_tokens: Amount = Field(description="For each record, as are the other tokens.")
    output_tokens: Amount = 0
    embedding_tokens: Amount = 0
    shares_endpoint_with_queries: bool = False


class Queries(Frozen):
    queries_per_day: Amount
    prompt_tokens: Amount = Field(description="For each query, as are the other tokens.")
    output_tokens: Amount = 0
    embedding_tokens: Amount = 0


class Prices(Frozen):
    prompt: Amount | None = None
    output: Amount | None = None
    embedding: Amount | None = None


class CostSpec(Frozen):
    name: str | None = None
    construction: Construction
    query: Queries
    usd_per_million_tokens: Prices = Prices()
    model: str | None = Field(None, description="Its listed prices stand in for missing ones.")
    embedding_model: str | None = None
    accuracy: float | None = Field(None, ge=0, le=1)


class Needs(Frozen):
    """What is asked of a memory. Each choice is listed from the least demanding to the most."""

    name: str | None = None
    history_tokens: Amount = Field(description="All that one query may need to draw on.")
    context_window_tokens: Amount = 128_000
    p99_ms: Amount | None = Field(None, description="The most that memory may add to a reply.")
    latency: Literal["relaxed", "interactive", "realtime"] = "interactive"
    build_budget: Literal["ample", "limited", "tight", "none"] = "limited"
    recall: Literal["gist", "facts", "multi_hop"] = "facts"
    growth: Literal["flat", "steady", "fast"] = "steady"
    mutability: Literal["rare", "occasional", "frequent"] = "occasional"

    @field_validator("latency", "build_budget", "recall", "growth", "mutability", mode="before")
    @classmethod
    def _however_typed(cls, choice: object) -> object:
        return choice.strip().lower().replace("-", "_") if isinstance(choice, str) else choice
