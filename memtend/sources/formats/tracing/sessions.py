"""Make conversations of traces, in which each model call repeats the history before it."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from memtend.schemas.conversation import Conversation, Role
from memtend.sources.decoding.groups import Groups
from memtend.sources.decoding.values import decoded
from memtend.sources.formats.messages import RawMessage
from memtend.sources.formats.pieces import assemble_piece, marks_of
from memtend.sources.formats.tracing.calls import Call, calls_for_the_person, squeezed
from memtend.sources.formats.tracing.span import TraceSpan

_Gist = tuple[str, str]


def conversations_in(traces: Groups[TraceSpan]) -> Iterator[Conversation]:
    sessions: Groups[Call] = Groups()
    with sessions:
        for trace in traces:
            for call in calls_for_the_person(traces.rows(trace)):
                sessions.add(call.names.conversation or call.trace, call)
        for session in sessions:
            calls = sorted(sessions.rows(session), key=lambda call: call.start)
            # A key that starts with NUL stands in for a trace, and is no id.
            given_id = None if str(session).startswith("\0") else session
            for subject, theirs in _by_subject(calls).items():
                turns = _merged(theirs)
                yield assemble_piece(turns, marks_of(map(_gist, turns)), given_id, subject)


def _by_subject(calls: Sequence[Call]) -> dict[str | None, list[Call]]:
    """Two people's words never share a conversation. A call for no one goes with the last."""
    current = next(filter(None, (call.names.subject for call in calls)), None)
    split = defaultdict(list)
    for call in calls:
        current = call.names.subject or current
        split[current].append(call)
    return split


def _gist(turn: RawMessage) -> _Gist:
    """What stays the same when a history repeats a turn. Call ids and spacing do not."""
    if turn.role is Role.SYSTEM:
        return turn.role.value, ""
    calls = (call.name + json.dumps(decoded(call.arguments)) for call in turn.calls)
    return turn.role.value, squeezed(turn.content + "".join(calls))


def _as_typed(turns: Sequence[RawMessage], prompts: dict[str, str]) -> Iterator[RawMessage]:
    for turn in turns:
        if turn.role is not Role.USER or not prompts:
            yield turn
        elif typed := prompts.get(squeezed(turn.content), turn.content):
            yield turn._replace(content=typed)


def _merged(calls: Sequence[Call]) -> list[RawMessage]:
    turns: list[RawMessage] = []
    kept: Counter[_Gist] = Counter()
    # A later history repeats the application's prompts too.
    prompts: dict[str, str] = {}
    traces = set()
    for call in calls:
        prompts |= call.prompts
        asked = list(_as_typed(call.asked, prompts))
        known = len(turns)
        shown: Counter[_Gist] = Counter()
        for number, turn in enumerate(asked, 1):
            gist = _gist(turn)
            shown[gist] += 1
            # With a trimmed history, only a new trace tells a second "yes" from the first.
            said_again = (
                number == len(asked)
                and call.trace not in traces
                and turn.role is Role.USER
                and not (turns and _gist(turns[-1]) == gist)
            )
            if shown[gist] > kept[gist] or said_again:
                kept[gist] += 1
                turns.append(turn)
        answer = list(map(_gist, call.answered))
        # Two layers of instrumentation may each record the same call.
        if len(turns) > known or answer != list(
            map(_gist, turns[-len(answer) :] if answer else [])
        ):
            kept.update(answer)
            turns += call.answered
        traces.add(call.trace)
    return turns
