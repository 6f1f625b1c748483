"""What a client asks for. The same models are the bodies of the HTTP API."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, model_validator

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.memory import Kind
from memtend.schemas.policy import Privacy

MOST_A_PAGE = 1000

Label = Annotated[str, Field(min_length=1, max_length=1000)]
# Checking stops at the first bad item, however many there are.
Labels = Annotated[tuple[Label, ...], Field(fail_fast=True)]
GivenMetadata = Annotated[dict[str, Any], Field(description="A small JSON object of your own.")]


class Body(Frozen):
    # FastAPI warns about a body whose model is built late.
    model_config = ConfigDict(defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _with_one_unknown_key_at_most(cls, given: Any) -> Any:
        """An error is worded for each, and there may be half a million."""
        if not isinstance(given, dict):
            return given
        fields = cls.model_fields
        unknown = next((key for key in given if key not in fields), None)
        return {key: given[key] for key in (*fields, unknown) if key in given}


class OnBehalf(Body):
    subject: Label | None = Field(None, description="A token that is bound to one needs none.")


class Question(OnBehalf):
    query: str
    budget: int = Field(2000, ge=0, le=1_000_000, description="The most tokens to return.")
    project: Label | None = None
    tech: Label | None = None
    kind: Kind | None = None
    metadata: GivenMetadata | None = Field(None, description="Only what has all these entries.")
    as_of: Label | None = Field(None, description="What was true on that day: 2026-03-04.")
    limit: int | None = Field(None, ge=0, description="Only so many of the best matches.")
    only_relevant: bool = Field(False, description="Only what fits the question.")
    exclude: Labels = Field((), description="The ids of what the agent has been given already.")


class Browsing(OnBehalf):
    budget: int = Field(8000, ge=0, le=1_000_000, description="The most tokens to return.")
    kind: Kind | None = None


class Chat(OnBehalf):
    chat_id: Label


class Handover(Body):
    conversations: list[dict[str, Any]] = Field(
        fail_fast=True, description="Native conversation records."
    )
    learn_now: bool = Field(False, description="Learn from them before answering.")


class Written(OnBehalf):
    text: str
    kind: Kind = Kind.FACT
    project: Label | None = None
    tech: Labels = ()


class Proposal(Written):
    replaces: Label | None = Field(None, description="The id of the memory that it updates.")


class NewMemory(Written):
    metadata: GivenMetadata | None = None
    expires_at: UtcTime | None = None


class Correction(OnBehalf):
    text: str
    metadata: GivenMetadata | None = Field(None, description="If given, it replaces the old.")


class Listing(OnBehalf):
    limit: int = Field(100, ge=1, le=MOST_A_PAGE)
    cursor: Annotated[str, Field(pattern=r"^[0-9]{1,18}$")] | None = Field(
        None, description="The `next_cursor` of the page before."
    )
    ended_too: bool = Field(False, description="Also what a later statement has ended.")
    metadata: GivenMetadata | None = Field(None, description="Only what has all these entries.")


class NewCorpus(Body):
    privacy: Privacy | None = None


class Erasing(OnBehalf):
    corpus: Label | None = Field(None, description="Without it, every corpus of the token.")
