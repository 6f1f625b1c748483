"""The shapes that a model answers in.

Every field is required, as strict structured output demands, and the reasoning comes before the
decision. The prompts do the explaining.
"""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, ClassVar, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from memtend.schemas.memory import MAX_MEMORY_CHARS, Kind, Scope


def _bounded(text: str) -> str:
    # Still too long to be a memory, so it is refused later, but not worth storing whole.
    return " ".join(text[: 4 * MAX_MEMORY_CHARS].replace("\0", " ").split())


def _tags(tags: list[str]) -> list[str]:
    return list(dict.fromkeys(tag.lower()[:40] for tag in tags if tag))[:8]


def _day(text: str | None) -> str | None:
    """A month or a guess is no day, and not worth asking again for."""
    try:
        return text and date.fromisoformat(text).isoformat()
    except ValueError:
        return None


Day = Annotated[str | None, AfterValidator(_day)]
Text = Annotated[str, AfterValidator(_bounded)]
Tags = Annotated[list[Text], AfterValidator(_tags)]
Unprotected = Literal["info", "preference", "strong"]


class Shape(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)

    _left_out: ClassVar[Mapping[str, object]] = {}

    @model_validator(mode="before")
    @classmethod
    def _absent_means_empty(cls, given: Any) -> Any:
        """Endpoints that do not enforce the schema tend to leave empty fields out."""
        return {**cls._left_out, **given} if isinstance(given, dict) else given


Shaped = TypeVar("Shaped", bound=Shape)


class Note(Shape):
    messages: list[int]
    text: Text


class Notes(Shape):
    lines: list[Note]


class ProposedMemory(Shape):
    lines: list[int]
    # None keeps the words of its notes, which spares writing them out again.
    text: Text | None
    kind: Kind
    scope: Scope
    tech: Tags
    priority: Unprotected
    day: Day

    _left_out = {"text": None, "day": None}


class NamedToForget(Shape):
    lines: list[int]
    text: Text


class Proposals(Shape):
    memories: list[ProposedMemory]
    forget: list[NamedToForget]

    _left_out = {"forget": ()}


class Decision(Shape):
    n: int | None
    reason: Text
    action: Literal["keep", "merge", "change", "conflict", "update", "delete", "forget"]
    others: list[int]
    text: Text | None
    scope: Scope | None
    priority: Unprotected | None
    project: Text | None

    _left_out = dict.fromkeys(("text", "scope", "priority", "project"))

    @model_validator(mode="before")
    @classmethod
    def _one_other(cls, given: Any) -> Any:
        """A reply that format 1 stored names one `other`."""
        if not isinstance(given, dict) or given.get("others") is not None:
            return given
        return given | {"others": [] if given.get("other") is None else [given["other"]]}


class Generalisation(Shape):
    entries: list[int]
    reason: Text
    text: Text
    tech: Tags


class Decisions(Shape):
    verdicts: list[Decision]
    promotions: list[Generalisation]
