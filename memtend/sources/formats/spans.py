"""Read OpenTelemetry spans, as OTLP or flat, and the messages in their GenAI attributes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from memtend.schemas.conversation import Role
from memtend.sources.decoding.values import as_label, as_object, as_objects, decoded
from memtend.sources.formats.messages import RawMessage, read_call, read_role, with_content
from memtend.sources.input_file import BrokenRecordError, Fields, InputFile

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_INDEXED = re.compile(
    r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(?:function\.)?(\w+)"
)


class TraceSpan(NamedTuple):
    trace: str | None
    conversation: str | None
    subject: str | None
    operation: str | None
    start: datetime | None
    end: datetime | None
    asked: list[RawMessage]
    answered: list[RawMessage]


def _first(fields: Fields, *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _trace(span: Fields) -> str | None:
    given = _first(span, "traceId", "trace_id", "traceID")
    return as_label(given or as_object(span.get("context")).get("trace_id"))


def holds_spans(record: Fields) -> bool:
    batches = as_objects(_first(record, *_BATCHES))
    nested = any(scope in batch for batch in batches for scope in _SCOPES)
    return nested or ("attributes" in record and _trace(record) is not None)


def spans_in(record: Fields) -> Iterator[Fields]:
    if _trace(record):
        yield record
    for batch in as_objects(_first(record, *_BATCHES)):
        for scope in as_objects(_first(batch, *_SCOPES)):
            yield from as_objects(scope.get("spans"))


def read_span(span: Fields, source: InputFile) -> TraceSpan:
    attributes: dict[str, Any] = {}
    for holder in (*as_objects(_first(span, "events", "span_events")), span):
        attributes |= _attributes(holder.get("attributes"))
    start = source.calendar.read_or_none(
        _first(span, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
    )
    end = source.calendar.read_or_none(
        _first(span, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
    )
    asked = _messages(attributes, "gen_ai.input.messages") or _indexed(attributes, "prompt")
    answered = _messages(attributes, "gen_ai.output.messages") or _indexed(attributes, "completion")
    return TraceSpan(
        _trace(span),
        as_label(attributes.get("gen_ai.conversation.id")),
        as_label(_first(attributes, "user.id", "enduser.id")),
        as_label(attributes.get("gen_ai.operation.name")),
        start,
        end,
        [turn for message in asked for turn in _turns(message, Role.USER, start, source)],
        [turn for message in answered for turn in _turns(message, Role.ASSISTANT, end, source)],
    )


def _attributes(given: object) -> dict[str, Any]:
    if isinstance(given, dict):
        return given
    return {str(pair.get("key")): _unwrapped(pair.get("value")) for pair in as_objects(given)}


def _unwrapped(value: object) -> object:
    """OTLP wraps every value in an object that names its type."""
    for kind, inner in as_object(value).items():
        if kind in ("arrayValue", "array_value"):
            return [_unwrapped(item) for item in as_objects(as_object(inner).get("values"))]
        if kind in ("kvlistValue", "kvlist_value"):
            return _attributes(as_object(inner).get("values"))
        return inner
    return value or None


def _messages(attributes: Fields, key: str) -> list[Fields]:
    messages = decoded(attributes.get(key) or [])
    if not isinstance(messages, list):
        raise BrokenRecordError(
            f"a span's {key} is not a JSON list; raise the exporter's limit on attribute length"
        )
    return as_objects(list(map(decoded, messages)))


def _indexed(attributes: Fields, side: str) -> list[Fields]:
    """The older convention, with an attribute for each field of each message."""
    messages: dict[int, dict[str, Any]] = defaultdict(dict)
    calls: dict[int, dict[int, dict[str, Any]]] = defaultdict(lambda: defaultdict(dict))
    for key, value in attributes.items():
        if (found := _INDEXED.fullmatch(key)) and found[1] == side:
            message = messages[int(found[2])]
            (calls[int(found[2])][int(found[3])] if found[3] else message)[found[4]] = value
    for index, message in messages.items():
        message["tool_calls"] = [call for _, call in sorted(calls[index].items())]
        parts = decoded(message.get("content"))
        if any("type" in part for part in as_objects(parts)):
            message["content"] = parts
    return [message for _, message in sorted(messages.items())]


def _turns(
    message: Fields, usual: Role, time: datetime | None, source: InputFile
) -> Iterator[RawMessage]:
    """Text and each call apart, since a history may group them otherwise than the reply did."""
    role = read_role(message["role"], source) if message.get("role") else usual
    calls = tuple(map(read_call, as_objects(message.get("tool_calls"))))
    whole = RawMessage(
        role, timestamp=time, calls=calls, answers=as_label(message.get("tool_call_id"))
    )
    for turn in with_content(whole, _first(message, "parts", "content")):
        if turn.content.strip():
            yield turn._replace(calls=())
        yield from (turn._replace(content="", calls=(call,)) for call in turn.calls)
