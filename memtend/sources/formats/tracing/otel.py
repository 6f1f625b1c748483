"""OpenTelemetry's spans and log events, as OTLP or flat: GenAI, OpenInference and OpenLLMetry."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from memtend.schemas.conversation import Role
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, as_object, as_objects, decoded
from memtend.sources.formats.tracing.attributes import (
    attributes_of,
    messages_in,
    unwrapped,
    with_parts_decoded,
)
from memtend.sources.formats.tracing.payloads import turns_of, with_payloads
from memtend.sources.formats.tracing.span import SpanKind, TraceSpan, first, names_in
from memtend.sources.input_file import Fields, Format, InputFile, Record

_BATCHES = ("resourceSpans", "resource_spans", "batches", "resourceLogs", "resource_logs")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans", "scopeLogs", "scope_logs")
_ENTRIES = ("spans", "logRecords", "log_records")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
_ENDS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_LOG_TIMES = ("timeUnixNano", "time_unix_nano", "timestamp")
_OBSERVED = ("observedTimeUnixNano", "observed_time_unix_nano", "observed_timestamp")
_KIND_KEYS = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind")
_KINDS = {
    **dict.fromkeys(("llm", "chat", "generate_content", "text_completion"), SpanKind.MODEL),
    **dict.fromkeys(("tool", "execute_tool"), SpanKind.TOOL),
    **dict.fromkeys(("agent", "invoke_agent"), SpanKind.AGENT),
    **dict.fromkeys(
        ("guardrail", "evaluator", "retriever", "reranker", "embedding"), SpanKind.ASIDE
    ),
}
# The older convention has an event for each message.
_SPEAKERS = {f"gen_ai.{role}.message": role for role in Role}
_REPLY = "gen_ai.choice"


def recognises(fields: Fields, _: ReadOptions) -> bool:
    batches = as_objects(first(fields, *_BATCHES))
    return any(scope in batch for batch in batches for scope in _SCOPES) or _is_flat(fields)


def read(records: Iterable[Record], source: InputFile) -> Iterator[TraceSpan]:
    for record in source.sound(records):
        for number, (entry, resource) in enumerate(_entries(record.fields), 1):
            with source.at(f"{record.position}, span {number}"):
                yield _read_entry(entry, resource, source)


def _is_flat(fields: Fields) -> bool:
    has_attributes = any(key.partition(".")[0] == "attributes" for key in fields)
    is_event = "body" in fields and _event_name(fields).startswith("gen_ai.")
    return is_event or (has_attributes and _id(fields, "trace") is not None)


def _entries(record: Fields) -> Iterator[tuple[Fields, Fields]]:
    """Each span or log record, with the attributes of its resource."""
    if _is_flat(record):
        yield record, _resource(record)
    for batch in as_objects(first(record, *_BATCHES)):
        resource = _resource(batch)
        for scope in as_objects(first(batch, *_SCOPES)):
            yield from ((entry, resource) for entry in as_objects(first(scope, *_ENTRIES)))


def _resource(holder: Fields) -> Fields:
    resource = as_object(decoded(first(holder, "resource", "resource_attributes")))
    return attributes_of(resource if "attributes" in resource else {"attributes": resource})


def _id(entry: Fields, of: str) -> str | None:
    keys = (f"{of}Id", f"{of}_id", f"{of}ID", f"context.{of}_id")
    given = as_label(first(entry, *keys) or as_object(entry.get("context")).get(f"{of}_id"))
    # Outside any trace, an SDK writes sixteen or more zeros.
    return None if given and len(given) >= 16 and not given.strip("0x") else given


def _event_name(event: Fields) -> str:
    given = first(event, "eventName", "event_name") or attributes_of(event).get("event.name")
    return as_label(given or event.get("name")) or ""


def _read_entry(entry: Fields, resource: Fields, source: InputFile) -> TraceSpan:
    is_log = first(entry, *_STARTS) is None and bool({"body", *_LOG_TIMES} & entry.keys())
    events = as_objects(decoded(first(entry, "events", "span_events")))
    attributes: dict[str, object] = {}
    for holder in (*events, entry):
        attributes |= attributes_of(holder)
    start = _time(entry, (*_STARTS, *_LOG_TIMES, *_OBSERVED), source)
    end = _time(entry, _ENDS, source) or (start if is_log else None)

    asked, answered = _in_events([entry] if is_log else events)
    is_event = is_log and bool(asked or answered)
    asked = messages_in(attributes, "input") or asked
    answered = messages_in(attributes, "output") or answered
    kind = str(first(attributes, *_KIND_KEYS) or entry.get("span_kind")).lower()
    names, defaults = names_in(attributes), names_in(resource)
    own_id = _id(entry, "span")
    parent = as_label(first(entry, "parentSpanId", "parent_span_id", "parent_id", "parentId"))
    span = TraceSpan(
        # What belongs to no trace is kept apart by its file and its names.
        trace=_id(entry, "trace") or f"\0{source.name} {names} {defaults}",
        id=None if is_log else own_id,
        parent=own_id if is_log else parent,
        kind=_KINDS.get(kind, SpanKind.MODEL if asked or answered else SpanKind.OTHER),
        start=start,
        end=end,
        names=names,
        default_names=defaults,
        asked=turns_of(asked, Role.USER, start, source),
        answered=turns_of(answered, Role.ASSISTANT, end, source),
        is_event=is_event,
    )
    if asked or answered:
        return span
    return with_payloads(
        span, attributes.get("input.value"), attributes.get("output.value"), source
    )


def _time(entry: Fields, keys: Iterable[str], source: InputFile) -> datetime | None:
    return next(filter(None, (source.calendar.read_or_none(entry.get(key)) for key in keys)), None)


def _in_events(events: Iterable[Fields]) -> tuple[list[Fields], list[Fields]]:
    """What was asked and answered. A log has it in the body, and a span in the attributes."""
    asked: list[Fields] = []
    answered: list[Fields] = []
    for event in events:
        name = _event_name(event)
        body = as_object(decoded(unwrapped(event.get("body")))) or attributes_of(event)
        if name in _SPEAKERS:
            message = {**body, "role": _SPEAKERS[name].value, "tool_call_id": body.get("id")}
            asked.append(with_parts_decoded(message))
        elif name == _REPLY and as_label(body.get("index")) in (None, "0"):
            reply = as_object(decoded(body.get("message"))) or {"content": body.get("message")}
            answered.append(with_parts_decoded({"tool_calls": body.get("tool_calls"), **reply}))
    return asked, answered


FORMAT: Format[TraceSpan] = Format("otel", recognises, read)
