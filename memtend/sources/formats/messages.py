"""Turn the many spellings of a chat message into messages, and messages into a conversation."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from memtend.schemas.conversation import Conversation, Function, Message, Role, ToolCall
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, as_list, as_object, as_objects, as_text, clean
from memtend.sources.input_file import BrokenRecordError, Fields, InputFile

_ROLE_NAMES = {
    Role.USER: "user human customer client visitor end_user end-user enduser prompter",
    Role.ASSISTANT: "assistant agent bot chatbot ai gpt chatgpt claude model operator support",
    Role.SYSTEM: "system developer",
    Role.TOOL: "tool function observation tool_result function_response ipython",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}

_TEXT_PARTS = {"", "text", "input_text", "output_text", "refusal", "audio_transcription"}
_CALL_PARTS = {"tool_use", "server_tool_use", "tool_call"}
_RESULT_PARTS = {"tool_result", "tool_call_response"}
# About what Python needs for a message, besides its text.
_MESSAGE_BYTES = 1500


class RawToolCall(NamedTuple):
    name: str
    arguments: str
    id: str | None = None


class RawMessage(NamedTuple):
    """A message before it is cleaned and sure of its id."""

    role: Role
    content: str = ""
    id: str | None = None
    timestamp: datetime | None = None
    name: str | None = None
    calls: tuple[RawToolCall, ...] = ()
    answers: str | None = None

    @property
    def is_empty(self) -> bool:
        return not self.calls and (not self.content or self.content.isspace())

    @property
    def size(self) -> int:
        return _MESSAGE_BYTES + len(self.content) + sum(len(call.arguments) for call in self.calls)


def known_role(name: object, options: ReadOptions) -> Role | None:
    folded = (as_label(name) or "").casefold()
    for given, role in options.roles.items():
        if given.casefold() == folded:
            return role
    return _ROLES.get(folded)


def read_role(name: object, source: InputFile) -> Role:
    if role := known_role(name, source.options):
        return role
    label = as_label(name)
    if not label:
        raise BrokenRecordError("a message has no role")
    # Anything longer than a word is likely to be what was said, in the wrong place.
    shown = label if len(label) <= 20 and label.isidentifier() else "NAME"
    raise BrokenRecordError(
        f"a message has an unknown role; map it with --role {shown}=user "
        "(or assistant, system, tool)"
    )


def read_time(value: object, source: InputFile) -> datetime | None:
    try:
        return source.calendar.read(value)
    except ValueError:
        raise BrokenRecordError(
            "a time cannot be read; write it as 2026-03-02T09:14:00Z, or give --date-format"
        ) from None


def read_call(fields: Fields) -> RawToolCall:
    function = as_object(fields.get("function")) or as_object(fields.get("custom")) or fields
    arguments = function.get("arguments")
    return RawToolCall(
        as_label(function.get("name")) or "tool",
        as_text(function.get("input") if arguments is None else arguments),
        as_label(fields.get("call_id") or fields.get("id")),
    )


def kind_of(part: Fields) -> str:
    return (as_label(part.get("type") or part.get("content_type")) or "").lower()


def text_parts(content: object) -> list[str]:
    """The text in a string, a part or a list of parts. Images and reasoning have none."""
    if not isinstance(content, list | tuple | dict):
        return [as_text(content)]
    texts = []
    for part in as_list(content) or [content]:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict) and kind_of(part) in _TEXT_PARTS and not part.get("thought"):
            text = part.get("text") or part.get("content") or part.get("refusal")
            texts.append(as_text(text.get("value") if isinstance(text, dict) else text))
    return [text for text in texts if text]


def text_of(content: object) -> str:
    return "\n".join(text_parts(content))


def result_of(content: object) -> str:
    """A tool's result, which may be parts like a message's or plain data."""
    parts = as_objects(content) or [as_object(content)]
    if all(kind_of(part).endswith(("text", "image")) for part in parts):
        return text_of(content)
    return as_text(content) if content != [] else ""


def with_content(turn: RawMessage, content: object) -> list[RawMessage]:
    """Fill a turn from its parts. Tool results become turns of their own, whoever carried them."""
    if isinstance(content, str):
        return [turn._replace(content=content)]
    parts = as_objects(content)
    results = [
        RawMessage(
            Role.TOOL,
            result_of(part.get("content") or part.get("response") or part.get("result")),
            turn.id,
            turn.timestamp,
            answers=as_label(part.get("tool_use_id") or part.get("id")),
        )
        for part in parts
        if kind_of(part) in _RESULT_PARTS
    ]
    calls = tuple(read_call(part) for part in parts if kind_of(part) in _CALL_PARTS)
    text = result_of(content) if turn.role is Role.TOOL and not results else text_of(content)
    own = turn._replace(content=text, calls=turn.calls + calls)
    if results and own.is_empty:
        return results
    return [own, *results] if own.calls else [*results, own]


def assemble(
    turns: Iterable[RawMessage],
    given_id: object = None,
    subject: object = None,
    project: object = None,
) -> Conversation:
    """An id depends only on the turns before it, so it holds when a conversation grows."""
    messages: dict[str, Message] = {}
    repeats: Counter[str] = Counter()
    for number, turn in enumerate(turns, 1):
        unique = wanted = turn.id or f"m{number}"
        while unique in messages:
            repeats[wanted] += 1
            unique = f"{wanted}-{repeats[wanted] + 1}"
        messages[unique] = Message(
            id=unique,
            role=turn.role,
            content=clean(turn.content),
            name=turn.name,
            timestamp=turn.timestamp,
            tool_calls=tuple(
                ToolCall(
                    id=call.id, function=Function(name=call.name, arguments=clean(call.arguments))
                )
                for call in turn.calls
            ),
            tool_call_id=turn.answers,
        )
    return Conversation(
        id=as_label(given_id),
        subject=as_label(subject),
        project=as_label(project),
        messages=tuple(messages.values()),
    )
