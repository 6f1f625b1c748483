"""LangSmith's runs."""

from collections.abc import Iterable, Iterator

from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.columns import folded
from memtend.sources.decoding.values import as_object, as_objects
from memtend.sources.formats.tracing.payloads import cell, unpacked, with_payloads
from memtend.sources.formats.tracing.span import Names, SpanKind, TraceSpan, first, names_in
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, Record

_KINDS = {
    "llm": SpanKind.MODEL,
    "tool": SpanKind.TOOL,
    "retriever": SpanKind.ASIDE,
    "embedding": SpanKind.ASIDE,
}


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return {"runtype", "inputs"} <= folded(fields).keys()


def read(records: Iterable[Record], source: InputFile) -> Iterator[TraceSpan]:
    for position, fields, *_ in source.sound(records):
        runs: list[tuple[Fields, TraceSpan | None]] = [(fields, None)]
        for given, parent in runs:
            run = folded(given)
            with source.at(position):
                span = _span(run, parent, source)
                runs += [(child, span) for child in as_objects(run.get("childruns"))]
                yield with_payloads(span, run.get("inputs"), run.get("outputs"), source)


def _span(run: Fields, above: TraceSpan | None, source: InputFile) -> TraceSpan:
    own_id = cell(first(run, "id", "runid"))
    parent = cell(run.get("parentrunid")) or (above.id if above else None)
    # `dotted_order` starts with the root's time and id, which a Z parts.
    root = (cell(run.get("dottedorder")) or "").partition(".")[0].partition("Z")[2]
    trace = cell(run.get("traceid")) or root or (above.trace if above else parent or own_id)
    if not trace:
        raise BrokenRecordError("a run has no id")
    metadata = as_object(unpacked(run.get("extra"))).get("metadata") or run.get("metadata")
    return TraceSpan(
        trace=trace,
        id=own_id,
        parent=parent,
        kind=_KINDS.get((cell(run.get("runtype")) or "").lower(), SpanKind.OTHER),
        start=source.calendar.read_or_none(cell(run.get("starttime"))),
        end=source.calendar.read_or_none(cell(run.get("endtime"))),
        # The run's own `session_id` is the project.
        names=names_in(as_object(unpacked(metadata))),
        default_names=Names(),
    )


FORMAT: Format[TraceSpan] = Format("langsmith", recognises, read)
