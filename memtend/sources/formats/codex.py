"""Codex rollouts, which log each message on up to three channels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from memtend.schemas.conversation import Conversation, Role
from memtend.schemas.reading import ReadOptions
from memtend.sources import limits
from memtend.sources.decoding.values import as_label, as_object, as_text
from memtend.sources.formats.harness import own_words, project_of
from memtend.sources.formats.messages import (
    RawMessage,
    RawToolCall,
    assemble,
    kind_of,
    read_call,
    result_of,
)
from memtend.sources.input_file import Fields, Format, InputFile, Record

_ROWS = ("session_meta", "response_item", "event_msg", "turn_context")
_SPEAKERS = {
    **dict.fromkeys(("user", "user_message", "usermessage"), Role.USER),
    **dict.fromkeys(("assistant", "agent_message", "agentmessage"), Role.ASSISTANT),
}
# A fork copies its parent's history as it starts. No model answers within this time.
_COPYING = timedelta(seconds=0.5)


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return fields.get("type") in _ROWS and "payload" in fields


class _Rollout:
    def __init__(self, meta: Fields, started: datetime | None) -> None:
        self.id = as_label(meta.get("id"))
        self.project = project_of(meta.get("cwd"))
        parent = as_label(meta.get("forked_from_id"))
        self.lineage = {self.id, parent} - {None}
        self.forked_at = started if parent else None
        # A sub-agent's "user" is the agent that started it.
        self.delegated = "subagent" in as_object(meta.get("source"))
        self.turns: list[RawMessage] = []
        self.inherited = 0
        self.size = 0
        self._logged: Counter[tuple[int, str]] = Counter()
        self._kept: Counter[int] = Counter()

    def add(self, turn: RawMessage, channel: str) -> None:
        if turn.is_empty or self.delegated or (turn.content and self._is_echo(turn, channel)):
            return
        self.turns.append(turn)
        self.size += turn.size
        if turn.role is not Role.USER and self._is_copied(turn):
            self.inherited = len(self.turns)

    def _is_copied(self, turn: RawMessage) -> bool:
        return bool(
            self.forked_at and turn.timestamp and turn.timestamp - self.forked_at < _COPYING
        )

    def _is_echo(self, turn: RawMessage, channel: str) -> bool:
        """A text was said as many times as any one channel has logged it."""
        said = hash((turn.role, "".join(turn.content.split())))
        self._logged[said, channel] += 1
        if self._logged[said, channel] <= self._kept[said]:
            return True
        self._kept[said] += 1
        return False

    def roll_back(self, prompts: object) -> None:
        left = prompts if isinstance(prompts, int) else 0
        while left > 0 and self.turns:
            left -= self.turns.pop().role is Role.USER
        self.inherited = min(self.inherited, len(self.turns))

    def flush(self, source: InputFile) -> Iterator[Conversation]:
        if self.delegated:
            source.left_out["sessions of sub-agents"] += 1
        if self.inherited:
            source.left_out["messages that a fork copied from its parent"] += self.inherited
        if own := self.turns[self.inherited :]:
            yield assemble(own, self.id, project=self.project)
        self.turns, self.inherited, self.size = [], 0, 0
        self._logged.clear()
        self._kept.clear()


def read(records: Iterable[Record], source: InputFile) -> Iterator[Conversation]:
    session = _Rollout({}, None)
    for position, fields, *_ in source.sound(records, growing=True):
        row, payload = fields.get("type"), as_object(fields.get("payload"))
        time = None
        with source.at(position):
            time = source.calendar.read_or_none(fields.get("timestamp"))
            if row == "response_item" and (turn := _response_item(payload)):
                session.add(turn._replace(timestamp=time), "response")
            elif row == "event_msg" and (turn := _event(payload)):
                session.add(turn._replace(timestamp=time), kind_of(payload))
        if row == "session_meta" and as_label(payload.get("id")) in session.lineage:
            session.lineage |= {as_label(payload.get("forked_from_id"))} - {None}
        elif row == "session_meta":
            yield from session.flush(source)
            session = _Rollout(payload, time)
        elif row == "turn_context":
            session.project = session.project or project_of(payload.get("cwd"))
        elif kind_of(payload) == "thread_rolled_back":
            session.roll_back(payload.get("num_turns"))
        # A part ends with a tool's result, which has no echo to come, or else when it must.
        if session.size > limits.MAX_SESSION_BYTES * (1 if _ends_in_result(session) else 2):
            yield from session.flush(source)
    yield from session.flush(source)


def _ends_in_result(session: _Rollout) -> bool:
    return bool(session.turns) and session.turns[-1].role is Role.TOOL


def _response_item(item: Fields) -> RawMessage | None:
    kind = kind_of(item)
    if kind == "message":
        return _spoken(as_text(item.get("role")), item.get("content"))
    if kind in ("function_call", "custom_tool_call"):
        return RawMessage(Role.ASSISTANT, calls=(read_call(item),))
    if kind == "local_shell_call":
        call = RawToolCall("shell", as_text(item.get("action")), as_label(item.get("call_id")))
        return RawMessage(Role.ASSISTANT, calls=(call,))
    if kind in ("function_call_output", "custom_tool_call_output"):
        return RawMessage(
            Role.TOOL, result_of(item.get("output")), answers=as_label(item.get("call_id"))
        )
    return None


def _event(event: Fields) -> RawMessage | None:
    if kind_of(event) == "item_completed":
        item = as_object(event.get("item"))
        return _spoken(kind_of(item), item.get("content"))
    return _spoken(kind_of(event), event.get("message"))


def _spoken(speaker: str, content: object) -> RawMessage | None:
    role = _SPEAKERS.get(speaker)
    return RawMessage(role, own_words(content)) if role else None


FORMAT: Format[Conversation] = Format("codex", recognises, read)
