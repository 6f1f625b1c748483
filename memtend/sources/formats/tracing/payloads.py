"""Find the messages in a span's input and output, which keep the application's own shape."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from memtend.schemas.conversation import Role
from memtend.sources.decoding.times import NO_VALUE
from memtend.sources.decoding.values import as_id, as_list, as_object, as_objects, decoded
from memtend.sources.formats.messages import (
    RawMessage,
    is_message,
    kind_of,
    message_fields,
    read_message,
)
from memtend.sources.formats.tracing.span import SpanKind, TraceSpan, first
from memtend.sources.input_file import BrokenRecordError, InputFile

# Keys that hold messages, or one text, or more such keys. The likeliest come first.
_HOLDERS = {
    Role.USER: "messages contents input inputs user_input user_message message question query "
    "task prompt prompts text kwargs args",
    Role.ASSISTANT: "messages choices generations candidates message output outputs final_output "
    "answer response reply result completion text",
}
# Of these only the first counts: the others are a batch's other calls, or other drafts of a reply.
_ALTERNATIVES = ("choices", "generations", "candidates")
_DATA = re.compile(r"""\s*"?(?:\[\s*)*\{\s*\\*["']""")


def unpacked(value: object) -> object:
    """Exports encode JSON as text, some of them twice. Prose stays as it is, "42" too."""
    while isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        if (inner := decoded(value)) is value:
            break
        value = inner
    return value


def cell(value: object) -> str | None:
    """An id, a name or a time, which CSV may hold as JSON, and as a word when there is none."""
    label = as_id(unpacked(value))
    return None if label is None or label.lower() in NO_VALUE else label


def with_payloads(span: TraceSpan, given: object, returned: object, source: InputFile) -> TraceSpan:
    """Only model calls, and the span that a request starts with, hold the chat."""
    if span.kind is SpanKind.MODEL:
        return _filled(span, given, returned, source)
    if span.parent is None and span.kind in (SpanKind.AGENT, SpanKind.OTHER):
        # It can hold anything at all, so what is no message is no fault.
        with suppress(BrokenRecordError):
            return _filled(span, given, returned, source)
    return span


def turns_of(
    messages: Iterable[object], usual: Role, time: datetime | None, source: InputFile
) -> list[RawMessage]:
    """Text and each call apart, since a history may group them otherwise than the reply did."""
    return [
        part._replace(id=None, name=None, timestamp=time)
        for message in messages
        for turn in _read(message, usual, source)
        for part in _apart(turn)
    ]


def _filled(span: TraceSpan, given: object, returned: object, source: InputFile) -> TraceSpan:
    question, reply = _found(given, Role.USER), _found(returned, Role.ASSISTANT)
    asked = turns_of(_as_messages(question), Role.USER, span.start, source)
    answered = turns_of(_as_messages(reply), Role.ASSISTANT, span.end or span.start, source)
    # A graph returns its whole state, the history included.
    if users := [number for number, turn in enumerate(answered, 1) if turn.role is Role.USER]:
        answered = answered[users[-1] :]
    return span._replace(asked=asked, answered=answered, is_bare=isinstance(question, str))


def _as_messages(found: list[object] | str) -> list[object]:
    return [{"content": found}] if isinstance(found, str) else found


def _found(payload: object, speaker: Role) -> list[object] | str:
    """Messages, or else a bare text."""
    payload = unpacked(payload)
    if isinstance(payload, int):  # An export that parses payloads makes one of a typed "42".
        return str(payload)
    if isinstance(payload, str):
        if _DATA.match(payload):
            raise BrokenRecordError(
                "a span's input or output is JSON that is cut short; raise the exporter's limit"
            )
        return [] if payload.strip() in ("", "null") else payload
    if entries := as_list(payload):
        if any(kind_of(part) == "text" and not is_message(part) for part in as_objects(entries)):
            return [{"content": entries}]
        if messages := list(filter(is_message, entries)):
            return messages
        is_batch = isinstance(entries[0], list)
        return _found(entries[0], speaker) if is_batch or len(entries) == 1 else []
    fields = as_object(payload)
    if is_message(fields) and "messages" not in fields:
        # Gemini's candidate has a message as its content.
        return [fields["content"] if is_message(as_object(fields.get("content"))) else fields]
    for key in _HOLDERS[speaker].split():
        inner = as_list(fields.get(key))[:1] if key in _ALTERNATIVES else fields.get(key)
        if inner and (found := _found(inner, speaker)):
            return found
    return []


def _read(message: object, usual: Role, source: InputFile) -> list[RawMessage]:
    fields = {**message_fields(message), "timestamp": None}
    # Langfuse lists the tools that a model may call among its messages.
    if kind_of(as_object(fields.get("content"))) == "function":
        return []
    if first(fields, "parts") is not None:
        fields.pop("content", None)
    return read_message({"content": None, **fields}, source, usual)


def _apart(turn: RawMessage) -> Iterator[RawMessage]:
    if turn.content.strip():
        yield turn._replace(calls=())
    yield from (turn._replace(content="", calls=(call,)) for call in turn.calls)
