"""Cutting input into requests of bounded size, without leaving any of it out."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic_core import to_json

from memtend.schemas.conversation import Conversation, Message, Role
from memtend.text.dates import WEEKDAYS

# So that a sentence which straddles a cut is whole on one side of it.
_OVERLAP_CHARS = 300
_SMALLEST_SPLIT_CHARS = 4 * _OVERLAP_CHARS


class NumberedText(NamedTuple):
    """A message or a note, under the number by which the model cites it."""

    n: int
    text: str
    labels: dict[str, str]


Chunk = Sequence[NumberedText]


def as_shown(chunk: Chunk) -> list[dict[str, object]]:
    """A date is given only where it changes."""
    shown: list[dict[str, object]] = []
    day = None
    for entry in chunk:
        labels = {name: x for name, x in entry.labels.items() if (name, x) != ("date", day)}
        day = entry.labels.get("date", day)
        shown.append({"n": entry.n, **labels, "text": entry.text})
    return shown


def day_shown(moment: datetime) -> str:
    """With its weekday, which a model needs for "last Friday" and cannot work out reliably."""
    return f"{moment.date()} {WEEKDAYS[moment.weekday()]}"


def entries_of(conversation: Conversation) -> Iterator[NumberedText]:
    """System messages are left out: they are the agent's configuration, not something to learn."""
    for n, message in enumerate(conversation.messages, start=1):
        if message.role is not Role.SYSTEM and (text := _said(message)):
            labels = {"role": message.role.value}
            if message.name:
                labels["name"] = message.name
            if message.timestamp:
                labels["date"] = day_shown(message.timestamp)
            yield NumberedText(n, text, labels)


def chunks_of(entries: Iterator[NumberedText], limit: int) -> Iterator[Chunk]:
    chunk: list[NumberedText] = []
    size = 0
    for entry in entries:
        for piece in _pieces(entry, limit):
            length = _length(piece)
            if chunk and size + length > limit:
                yield chunk
                chunk, size = [], 0
            chunk.append(piece)
            size += length
    if chunk:
        yield chunk


def halves(chunk: Chunk) -> list[Chunk]:
    """Two smaller chunks, or none if this one is too small to split."""
    if len(chunk) > 1:
        return [chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]]
    if len(chunk[0].text) < _SMALLEST_SPLIT_CHARS:
        return []
    return [[half] for half in _split(chunk[0])]


def _said(message: Message) -> str:
    calls = [f"calls {c.function.name}({c.function.arguments})" for c in message.tool_calls]
    return "\n".join([message.content, *calls]).strip()


def _length(entry: NumberedText) -> int:
    return len(to_json(as_shown([entry])).decode())


def _pieces(entry: NumberedText, limit: int) -> Iterator[NumberedText]:
    fits = len(entry.text) < limit and _length(entry) <= limit
    if fits or len(entry.text) < 3 * _OVERLAP_CHARS:
        yield entry
    else:
        for half in _split(entry):
            yield from _pieces(half, limit)


def _split(entry: NumberedText) -> tuple[NumberedText, NumberedText]:
    middle, reach = len(entry.text) // 2, _OVERLAP_CHARS // 2
    return (
        entry._replace(text=entry.text[: middle + reach]),
        entry._replace(text=entry.text[middle - reach :]),
    )
