"""The shapes that a model answers in.

Every field is required, as strict structured output demands, and the reasoning comes before the
decision. Docstrings would be sent with every request, so the prompts do the explaining.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from memtend.schemas.memory import MAX_MEMORY_CHARS, Kind, Scope


def _bounded(text: str) -> str:
    # Still too long to be a memory, so it is refused later, but not worth storing whole.
    return " ".join(text[: 4 * MAX_MEMORY_CHARS].replace("\0", " ").split())


def _tags(tags: list[str]) -> list[str]:
    return list(dict.fromkeys(tag.lower()[:40] for tag in tags if tag))[:8]


Text = Annotated[str, AfterValidator(_bounded)]
Tags = Annotated[list[Text], AfterValidator(_tags)]
Unprotected = Literal["info", "preference", "strong"]


class Shape(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True)


class Note(Shape):
    messages: list[int]
    text: Text


class Notes(Shape):
    lines: list[Note]


class ProposedMemory(Shape):
    lines: list[int]
    text: Text
    kind: Kind
    scope: Scope
    tech: Tags
    priority: Unprotected


class Proposals(Shape):
    memories: list[ProposedMemory]


class Decision(Shape):
    n: int | None
    reason: Text
    action: Literal["keep", "merge", "conflict", "update", "delete"]
    other: int | None
    text: Text | None
    scope: Scope | None
    priority: Unprotected | None
    project: Text | None

    @model_validator(mode="before")
    @classmethod
    def _absent_means_null(cls, given: Any) -> Any:
        """Endpoints that do not enforce the schema tend to leave null fields out."""
        unused = dict.fromkeys(("other", "text", "scope", "priority", "project"))
        return unused | given if isinstance(given, dict) else given


class Generalisation(Shape):
    entries: list[int]
    reason: Text
    text: Text
    tech: Tags


class Decisions(Shape):
    verdicts: list[Decision]
    promotions: list[Generalisation]
