"""Putting memory into chat messages.

It joins messages that are there instead of adding turns, since many models accept only one
system message, and only turns that alternate.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from memtend.recall.block import strip_blocks

_TEXT_PARTS = ("text", "input_text")


def latest_question(messages: Sequence[Any]) -> tuple[int, str] | None:
    """The position and words of the last user message that has any, unlike a tool's result."""
    for position in reversed(range(len(messages))):
        if _role(messages[position]) == "user" and (text := _text(messages[position]).strip()):
            return position, text
    return None


def has_recall(text: str) -> bool:
    return strip_blocks(text) != text


def with_prefix(messages: Sequence[Any], prefix: str) -> list[Any]:
    """The prefix goes before the agent's own instructions, which may vary from turn to turn."""
    if not prefix:
        return list(messages)
    if not messages or _role(messages[0]) not in ("system", "developer"):
        return [{"role": "system", "content": prefix}, *messages]
    if _text(messages[0]).startswith(prefix):
        return list(messages)
    return [led_by(messages[0], prefix), *messages[1:]]


def led_by(message: Any, text: str) -> Any:
    changed = {"content": _leading(text, _field(message, "content") or "")}
    if isinstance(message, BaseModel):
        return message.model_copy(update=changed)
    return {**message, **changed}


def _leading(text: str, content: Any) -> str | list[Any]:
    if isinstance(content, str):
        return f"{text}\n\n{content}" if content else text
    parts = _parts(content)
    # Right before the words, as some APIs want tools' results first.
    at = next((n for n, part in enumerate(parts) if _is_text(part)), None)
    parts.insert(at or 0, {"type": "text" if at is None else parts[at]["type"], "text": text})
    return parts


def _field(message: object, name: str) -> Any:
    """A history may hold an SDK's own objects, and LangChain's holds nothing else."""
    if isinstance(message, Mapping):
        return message.get(name)
    return getattr(message, name, None) if isinstance(message, BaseModel) else None


def _role(message: object) -> object:
    role = _field(message, "role") or _field(message, "type")
    return "user" if role == "human" else role


def _text(message: object) -> str:
    content = _field(message, "content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in _parts(content) if _is_text(part))


def _parts(content: Iterable[Any]) -> list[Any]:
    return [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]


def _is_text(part: object) -> bool:
    return isinstance(part, Mapping) and part.get("type") in _TEXT_PARTS and "text" in part
