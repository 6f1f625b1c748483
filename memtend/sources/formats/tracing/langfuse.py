"""Langfuse's exports: its tables of traces and observations, one trace, and blob storage."""

from collections.abc import Iterable, Iterator

from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.columns import folded
from memtend.sources.decoding.values import as_object, as_objects
from memtend.sources.formats.tracing.payloads import cell, unpacked, with_payloads
from memtend.sources.formats.tracing.span import Names, SpanKind, TraceSpan, names_in
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, Record

_KINDS = {
    "GENERATION": SpanKind.MODEL,
    "TOOL": SpanKind.TOOL,
    "AGENT": SpanKind.AGENT,
    **dict.fromkeys(("GUARDRAIL", "EVALUATOR", "RETRIEVER", "EMBEDDING"), SpanKind.ASIDE),
}


def recognises(fields: Fields, _: ReadOptions) -> bool:
    row = folded(as_object(fields.get("trace")) or fields)
    return _is_observation(row) or _is_trace(row)


def read(records: Iterable[Record], source: InputFile) -> Iterator[TraceSpan]:
    for position, fields, *_ in source.sound(records):
        # The observations inside `trace` have no payloads, so the outer ones are read.
        rows = [as_object(fields.get("trace")) or fields, *as_objects(fields.get("observations"))]
        for number, row in enumerate(rows):
            with source.at(f"{position}, observation {number}" if number else position):
                yield _span(folded(row), source)


def _is_observation(row: Fields) -> bool:
    return {"traceid", "type", "starttime"} <= row.keys() and "attributes" not in row


def _is_trace(row: Fields) -> bool:
    is_a_request = {"input", "output"} <= row.keys() or "bookmarked" in row
    is_placed = {"id", "timestamp"} <= row.keys() and bool(row.keys() & {"sessionid", "userid"})
    return is_a_request and is_placed and "role" not in row


def _span(row: Fields, source: InputFile) -> TraceSpan:
    is_observation = _is_observation(row)
    if not (trace := cell(row.get("traceid" if is_observation else "id"))):
        raise BrokenRecordError("it has no trace id")
    span = TraceSpan(
        trace=trace,
        id=cell(row.get("id")) if is_observation else None,
        parent=cell(row.get("parentobservationid")),
        kind=_KINDS.get((cell(row.get("type")) or "").upper(), SpanKind.OTHER),
        start=source.calendar.read_or_none(cell(row.get("starttime") or row.get("timestamp"))),
        end=source.calendar.read_or_none(cell(row.get("endtime"))),
        names=Names(cell(row.get("sessionid")), cell(row.get("userid"))),
        default_names=names_in(as_object(unpacked(row.get("metadata")))),
    )
    return with_payloads(span, row.get("input"), row.get("output"), source)


FORMAT: Format[TraceSpan] = Format("langfuse", recognises, read)
