"""A question for the model, and the request that carries it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, Self

from pydantic import BaseModel
from pydantic_core import to_json

from memtend.engines.llm.replies import Shaped
from memtend.schemas.base import count_tokens
from memtend.schemas.policy import ChatModel, Mode


@dataclass(frozen=True)
class Question(Generic[Shaped]):
    """What never changes comes first, as providers cache a request by its opening."""

    prompt: str
    shape: type[Shaped]
    # From what a whole corpus shares to what it does not.
    settings: Mapping[str, object]
    # Users' text. It travels as JSON in the user message, and never through a template.
    material: Mapping[str, object]
    postscript: str = ""

    @cached_property
    def messages(self) -> list[dict[str, str]]:
        shown = to_json({**self.settings, **self.material}).decode()
        return [
            {"role": "system", "content": prompt(self.prompt)},
            {"role": "user", "content": shown + self.postscript},
        ]

    @property
    def tokens(self) -> int:
        return sum(count_tokens(message["content"]) for message in self.messages)

    def followed_by(self, postscript: str) -> Self:
        return replace(self, postscript=f"\n\n{postscript}")

    def about_nothing(self) -> Self:
        return replace(self, material={name: [] for name in self.material}, postscript="")

    def digest(self, model: ChatModel, topic: str) -> str:
        return hashlib.sha256(to_json([topic, model.name, model.host, self.messages])).hexdigest()

    def body(self, model: ChatModel) -> dict[str, object]:
        return {"model": model.name, **_format(self.shape, model.mode), "messages": self.messages}


@dataclass(frozen=True)
class ModelAnswer(Generic[Shaped]):
    reply: Shaped
    request: str


@cache
def prompt(name: str) -> str:
    """Each spells out its reply, since some servers enforce a schema without showing it."""
    return (Path(__file__).parent / "prompts" / f"{name}.txt").read_text(encoding="utf-8")


@cache
def strict_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """Closed, as strict mode demands, and without the titles and references that cost tokens."""
    schema = shape.model_json_schema()

    def lean(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return lean(schema["$defs"][node["$ref"].rpartition("/")[2]])
        kept: dict[str, Any] = {key: node[key] for key in ("type", "enum") if key in node}
        if "anyOf" in node:
            kept["anyOf"] = [lean(choice) for choice in node["anyOf"]]
        if "items" in node:
            kept["items"] = lean(node["items"])
        if "properties" in node:
            fields = {name: lean(field) for name, field in node["properties"].items()}
            kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return kept

    return lean(schema)


def _format(shape: type[BaseModel], mode: Mode) -> dict[str, object]:
    name, schema = shape.__name__, strict_schema(shape)
    if mode == "json_schema":
        enforced = {"name": name, "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": enforced}}
    if mode == "tools":
        return {
            "tools": [{"type": "function", "function": {"name": name, "parameters": schema}}],
            "tool_choice": {"type": "function", "function": {"name": name}},
        }
    return {"response_format": {"type": "json_object"}} if mode == "json" else {}
