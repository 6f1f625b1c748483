"""OpenTelemetry GenAI traces, in which each model call repeats the history before it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from memtend.schemas.conversation import Conversation, Role
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.groups import Groups
from memtend.sources.formats.messages import RawMessage, assemble
from memtend.sources.formats.spans import TraceSpan, holds_spans, read_span, spans_in
from memtend.sources.input_file import Fields, Format, InputFile, Record

_UNKNOWN = datetime.min.replace(tzinfo=UTC)


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return holds_spans(fields)


def read(records: Iterable[Record], source: InputFile) -> Iterator[Conversation]:
    traces: Groups[TraceSpan] = Groups()
    with traces:
        for record in source.sound(records):
            for number, fields in enumerate(spans_in(record.fields), 1):
                with source.at(f"{record.position}, span {number}"):
                    span = read_span(fields, source)
                    if span.asked or span.answered or span.operation or _names_anyone(span):
                        traces.add(span.trace, span)
        members: dict[str | None, dict[str | None, None]] = defaultdict(dict)
        for trace in traces:
            for span in _model_calls(traces.rows(trace)):
                members[span.conversation][trace] = None
        for conversation, its_traces in members.items():
            spans = [
                span
                for trace in its_traces
                for span in _model_calls(traces.rows(trace))
                if span.conversation == conversation
            ]
            subject = next((span.subject for span in spans if span.subject), None)
            yield assemble(_merge(sorted(spans, key=_started)), conversation, subject)


def _names_anyone(span: TraceSpan) -> bool:
    return bool(span.conversation or span.subject)


def _started(span: TraceSpan) -> datetime:
    return span.start or _UNKNOWN


def _model_calls(trace: Iterable[TraceSpan]) -> list[TraceSpan]:
    """A trace's calls for the person, each with the ids that any of its spans gave."""
    spans = sorted(trace, key=_started)
    conversation = next((span.conversation for span in spans if span.conversation), None)
    subjects = {span.conversation or conversation: span.subject for span in spans if span.subject}
    people = set(subjects.values())
    only_person = people.pop() if len(people) == 1 else None
    calls = []
    tool_ends = _UNKNOWN
    for span in spans:
        if span.operation == "execute_tool":
            tool_ends = max(tool_ends, span.end or _UNKNOWN)
        # A call made while a tool runs is a sub-agent's, and its "user" is the calling agent.
        elif (span.asked or span.answered) and not (span.end and span.end <= tool_ends):
            own = span.conversation or conversation
            calls.append(
                span._replace(
                    conversation=own or span.trace, subject=subjects.get(own, only_person)
                )
            )
    # An agent's span starts first and already holds the last answer.
    return [span for span in calls if span.operation != "invoke_agent"] or calls


def _gist(turn: RawMessage) -> tuple[Role, str]:
    """What stays the same when a history repeats a turn. Call ids and spacing do not."""
    if turn.role is Role.SYSTEM:
        return turn.role, ""
    text = turn.content + "".join(call.name + call.arguments for call in turn.calls)
    return turn.role, "".join(text.split())


def _merge(spans: list[TraceSpan]) -> list[RawMessage]:
    turns: list[RawMessage] = []
    kept: Counter[tuple[Role, str]] = Counter()
    trace = None
    for span in spans:
        known = len(turns)
        shown: Counter[tuple[Role, str]] = Counter()
        for number, turn in enumerate(span.asked, 1):
            gist = _gist(turn)
            shown[gist] += 1
            # With a trimmed history, only a new trace tells a second "yes" from the first.
            said_again = (
                number == len(span.asked)
                and span.trace != trace
                and turn.role is Role.USER
                and not (turns and _gist(turns[-1]) == gist)
            )
            if shown[gist] > kept[gist] or said_again:
                kept[gist] += 1
                turns.append(turn)
        answer = list(map(_gist, span.answered))
        # Two layers of instrumentation may each record the same call.
        if len(turns) > known or answer != list(
            map(_gist, turns[-len(answer) :] if answer else [])
        ):
            kept.update(answer)
            turns += span.answered
        trace = span.trace
    return turns


FORMAT: Format[Conversation] = Format("otel", recognises, read)
