"""Claude Code's session logs.

The rows of one reply stay separate messages. Joining them would change a message that an earlier
run had already read, whenever the log was read between two of those rows.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memtend.schemas.conversation import Conversation, Role
from memtend.schemas.reading import ReadOptions
from memtend.sources import limits
from memtend.sources.decoding.groups import Groups
from memtend.sources.decoding.values import as_label, as_object, is_set
from memtend.sources.formats.harness import own_words, project_of
from memtend.sources.formats.messages import RawMessage, assemble, with_content
from memtend.sources.input_file import Fields, Format, InputFile, Record

_NOT_SAID = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_PERSON = ("human", "user", "cli")


class _LogLine(NamedTuple):
    uuid: str | None
    parent: str | None
    project: str | None
    turns: list[RawMessage]
    # What was typed while the agent was busy: as the queue let it go, or as it was attached.
    absorbed: str | None = None
    attached: str | None = None


def recognises(fields: Fields, _: ReadOptions) -> bool:
    if "type" not in fields:
        return False
    spoken = "sessionId" in fields and isinstance(fields.get("message"), dict)
    return spoken or "leafUuid" in fields or {"sessionId", "uuid"} <= fields.keys()


def read(records: Iterable[Record], source: InputFile) -> Iterator[Conversation]:
    sessions: Groups[_LogLine] = Groups()
    with sessions:
        joined_by_a_person: set[str | None] = set()
        for position, fields, *_ in source.sound(records, growing=True):
            uuid, parent = as_label(fields.get("uuid")), as_label(fields.get("parentUuid"))
            # In a side chain the "user" is another agent, unless the row says otherwise.
            if is_set(fields.get("isSidechain")):
                if _origin(fields) != "human" and not (parent and parent in joined_by_a_person):
                    continue
                joined_by_a_person.add(uuid)
            with source.at(position):
                turns = [turn for turn in _turns(fields, source) if not turn.is_empty]
                row = _LogLine(uuid, parent, project_of(fields.get("cwd")), turns, *_queued(fields))
                if turns or row.attached:
                    sessions.add(as_label(fields.get("sessionId")), row)
        for session in sessions:
            yield from _session(session, _each_queued_once(sessions.rows(session)))


def _queued(fields: Fields) -> tuple[str | None, str | None]:
    attachment = as_object(fields.get("attachment"))
    if attachment.get("type") == "queued_command":
        return None, own_words(attachment.get("prompt"))
    return own_words(fields.get("content")) if _is_absorbed(fields) else None, None


def _is_absorbed(fields: Fields) -> bool:
    return fields.get("type") == "queue-operation" and fields.get("reason") == "absorbed_mid_turn"


def _each_queued_once(rows: Iterable[_LogLine]) -> Iterator[_LogLine]:
    """The queue's row counts only if no attachment, which says whose it is, tells the same."""
    waiting: list[_LogLine] = []
    attached: Counter[str | None] = Counter()
    for row in rows:
        if row.absorbed and attached[row.absorbed]:
            attached[row.absorbed] -= 1
        elif row.absorbed:
            waiting.append(row)
        elif twin := next((each for each in waiting if each.absorbed == row.attached), None):
            waiting.remove(twin)
        elif row.attached:
            attached[row.attached] += 1
        elif row.turns[0].role is Role.ASSISTANT:
            yield from waiting
            waiting.clear()
        if row.turns and not row.absorbed:
            yield row
    yield from waiting


def _origin(fields: Fields) -> str | None:
    return as_label(as_object(fields.get("origin")).get("kind"))


def _turns(fields: Fields, source: InputFile) -> list[RawMessage]:
    kind, message = fields.get("type"), as_object(fields.get("message"))
    content = message.get("content")
    attachment = as_object(fields.get("attachment"))
    # What a person types while the agent is busy is logged as an attachment.
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt":
        kind, content, fields = "user", attachment.get("prompt"), {**fields, **attachment}
    elif _is_absorbed(fields):
        kind, content = "user", fields.get("content")
    if kind not in ("user", "assistant") or message.get("model") == "<synthetic>":
        return []
    if any(is_set(fields.get(flag)) for flag in _NOT_SAID):
        return []
    time = source.calendar.read_or_none(fields.get("timestamp"))
    turn = RawMessage(Role(str(kind)), id=as_label(fields.get("uuid")), timestamp=time)
    typed = own_words(content) if kind == "user" and _origin(fields) in (None, *_PERSON) else ""
    return [
        part._replace(content=typed) if part.role is Role.USER else part
        for part in with_content(turn, content)
    ]


def _session(session: str | None, rows: Iterable[_LogLine]) -> Iterator[Conversation]:
    turns: list[RawMessage] = []
    seen: set[str | None] = set()
    prompts: dict[str, int] = {}
    project, size = None, 0
    for row in rows:
        if row.uuid and row.uuid in seen:
            continue
        if size > limits.MAX_SESSION_BYTES:
            yield assemble(turns, session, project=project)
            turns, seen, prompts, size = [], set(), {}, 0
        seen.add(row.uuid)
        project = project or row.project
        if row.parent and row.turns[0].role is Role.USER:
            # A second prompt under one parent is a rewind: all since the first was abandoned.
            if row.parent in prompts:
                del turns[prompts[row.parent] :]
                while prompts.popitem()[0] != row.parent:
                    pass
            prompts[row.parent] = len(turns)
        turns += row.turns
        size += sum(turn.size for turn in row.turns)
    yield assemble(turns, session, project=project)


FORMAT: Format[Conversation] = Format("claude-code", recognises, read)
