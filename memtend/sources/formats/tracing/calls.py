"""Find in one trace the model calls that were made for the person, and the person's words."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from memtend.schemas.conversation import Role
from memtend.sources.formats.messages import RawMessage
from memtend.sources.formats.tracing.span import Names, SpanKind, TraceSpan

_UNKNOWN = datetime.min.replace(tzinfo=UTC)


class Call(NamedTuple):
    trace: str
    names: Names
    start: datetime
    asked: Sequence[RawMessage]
    answered: Sequence[RawMessage]
    # What the application wrote in the user's role, and what of each the person typed, if any.
    prompts: dict[str, str]


def calls_for_the_person(trace: Iterable[TraceSpan]) -> list[Call]:
    """Each has the session and the user that any span of the trace gave."""
    spans = _with_events_joined(sorted(trace, key=_started))
    own = _without_sub_agents(spans)
    calls = [_call(span, spans) for span in own if span.kind is SpanKind.MODEL]
    root = _request(spans, own)
    if root and (narrowed := _narrowed(calls, _call(root, spans), is_bare=root.is_bare)):
        return narrowed
    # An agent's span starts first and already holds the last answer, so it comes second.
    return calls or [_call(span, spans) for span in own if not span.is_bare]


def squeezed(text: str) -> str:
    return "".join(text.split())


def _started(span: TraceSpan) -> datetime:
    return span.start or _UNKNOWN


def _said(turns: Iterable[RawMessage]) -> list[str]:
    return [squeezed(turn.content) for turn in turns if turn.role is Role.USER]


def _with_events_joined(spans: Sequence[TraceSpan]) -> list[TraceSpan]:
    """A log has a record for each message. A call is those of one span, up to its reply."""
    joined: list[TraceSpan] = []
    unanswered: dict[str | None, int] = {}
    for span in spans:
        if not span.is_event:
            joined.append(span)
            continue
        index = unanswered.setdefault(span.parent, len(joined))
        if index == len(joined):
            joined.append(span._replace(kind=SpanKind.MODEL, asked=[], answered=[]))
        call = joined[index]
        asked = [*call.asked, *span.asked]
        joined[index] = call._replace(asked=asked, answered=span.answered, end=span.end)
        if span.answered:
            del unanswered[span.parent]
    return joined


def _without_sub_agents(spans: Sequence[TraceSpan]) -> list[TraceSpan]:
    """The spans with messages, but for those whose "user" is another agent."""
    by_id = {span.id: span for span in spans if span.id}
    own = []
    tool_ends = _UNKNOWN
    for span in spans:
        if span.kind is SpanKind.TOOL:
            tool_ends = max(tool_ends, span.end or _UNKNOWN)
        elif span.kind is not SpanKind.ASIDE and (span.asked or span.answered):
            above = [each.kind for each in _ancestors(span, by_id)]
            # Not every exporter links a sub-agent to the tool that runs it.
            is_during_a_tool = span.end and _started(span) < tool_ends >= span.end
            if not (is_during_a_tool or SpanKind.TOOL in above or SpanKind.ASIDE in above):
                own.append((above.count(SpanKind.AGENT), span))
    # An agent inside an agent speaks with the person only if it was handed the person's words.
    outermost = min((depth for depth, span in own if span.kind is SpanKind.MODEL), default=0)
    heard = {text for depth, span in own if depth <= outermost for text in _said(span.asked)}
    return [span for _, span in own if heard.issuperset(_said(span.asked))]


def _ancestors(span: TraceSpan, by_id: dict[str, TraceSpan]) -> Iterator[TraceSpan]:
    seen = {span.id}
    while span.parent in by_id and span.parent not in seen:
        span = by_id[span.parent]
        seen.add(span.id)
        yield span


def _call(span: TraceSpan, trace: Sequence[TraceSpan]) -> Call:
    given = [each.names for each in trace]
    defaults = [each.default_names for each in (span, *trace)]
    usual = next(filter(None, (names.conversation for names in (*given, *defaults))), None)
    conversation = span.names.conversation or usual
    people = {names.subject for names in given} - {None}
    subjects = (
        span.names.subject,
        *(names.subject for names in given if (names.conversation or usual) == conversation),
        *(people if len(people) == 1 else ()),
        *(names.subject for names in defaults if not people),
    )
    names = Names(conversation, next(filter(None, subjects), None))
    return Call(span.trace, names, _started(span), span.asked, span.answered, {})


def _request(spans: Sequence[TraceSpan], own: Sequence[TraceSpan]) -> TraceSpan | None:
    """The span that the trace starts with, if it recorded what the person sent."""
    last = max((_started(span) for span in spans if span.kind is SpanKind.MODEL), default=_UNKNOWN)
    roots = (span for span in own if span.parent is None and span.kind is not SpanKind.MODEL)
    return next((each for each in roots if _said(each.asked) and (each.end or last) >= last), None)


def _narrowed(calls: Sequence[Call], request: Call, *, is_bare: bool) -> list[Call]:
    """The calls that carry the request, without the prompts that the application put around it."""
    sent = [turn for turn in request.asked if turn.role is Role.USER]
    carriers = [carrier for call in calls if (carrier := _with_own_words(call, sent))]
    if not carriers:
        # An argument that no model saw, or that got no answer, was not said in a chat.
        return [] if is_bare and (calls or not request.answered) else [request]
    replies = [turn for turn in request.answered if turn.role is Role.ASSISTANT and turn.content]
    if replies and carriers[-1].start < calls[-1].start:
        carriers.append(request._replace(start=calls[-1].start, asked=(), answered=replies[-1:]))
    return carriers


def _with_own_words(call: Call, sent: Sequence[RawMessage]) -> Call | None:
    typed = _said(sent)
    texts = {
        n: squeezed(turn.content) for n, turn in enumerate(call.asked) if turn.role is Role.USER
    }
    holders = [(text == typed[-1], n) for n, text in texts.items() if typed[-1] in text]
    if not holders:
        return None
    is_verbatim, latest = max(holders)
    prompts = {} if is_verbatim else {texts[latest]: sent[-1].content}
    roles = [turn.role for turn in call.asked]
    for number, text in texts.items():
        # What came earlier and was answered is history.
        is_history = number < latest and roles[number + 1] is Role.ASSISTANT
        if number != latest and text not in typed and not is_history:
            prompts[text] = ""
    return call._replace(prompts=prompts)
