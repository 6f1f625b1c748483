"""Turn the many spellings of a chat message into messages, and messages into a conversation.

`read_message` is the one decoder: OpenAI's chat messages and Responses items, Anthropic's blocks,
OpenTelemetry's parts and LangChain's messages, as JSON or as the SDKs' own objects.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from memtend.schemas.conversation import Conversation, Function, Message, Role, ToolCall
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import (
    as_label,
    as_list,
    as_object,
    as_objects,
    as_text,
    clean,
    decoded,
)
from memtend.sources.input_file import BrokenRecordError, Fields, InputFile

_ROLE_NAMES = {
    Role.USER: "user human customer client visitor end_user end-user enduser prompter",
    Role.ASSISTANT: "assistant agent bot chatbot ai gpt chatgpt claude model operator support "
    "tool-call",
    Role.SYSTEM: "system developer",
    Role.TOOL: "tool function observation tool_result function_response tool-response ipython",
}
_ROLES = {name: role for role, names in _ROLE_NAMES.items() for name in names.split()}

_TEXT_PARTS = {"", "text", "input_text", "output_text", "refusal", "audio_transcription"}
# How a type's name ends, as in `mcp_tool_use` and `web_search_tool_result`.
_CALL_PARTS = ("tool_use", "tool_call")
_RESULT_PARTS = ("tool_result", "tool_call_response")
_MESSAGE_PARTS = ("text", "image", "image_url", "input_file", "screenshot")
_LANGCHAIN_CLASSES = ("messagechunk", "message")

_SAID = ("content", "parts", "text", "refusal")
_RESULTS = ("content", "response", "result", "output")
_ARGUMENTS = ("arguments", "input", "args", "action", "operation", "code", "queries")
# Items that carry no one's words, whatever else they hold.
_UNSPOKEN = {"reasoning", "compaction", "additional_tools", "configuration_update", "remove"}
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


def read_call(fields: Fields, unnamed: str = "tool") -> RawToolCall:
    function = as_object(fields.get("function")) or as_object(fields.get("custom")) or fields
    return RawToolCall(
        as_label(function.get("name")) or unnamed,
        as_text(_first(function, *_ARGUMENTS)),
        as_label(fields.get("call_id") or fields.get("id")),
    )


def _first(fields: Fields, *keys: str) -> object:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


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
    if all(kind_of(part).endswith(_MESSAGE_PARTS) for part in parts):
        return text_of(content)
    if any("encrypted_content" in part for part in as_objects(content)):
        content = [{k: v for k, v in part.items() if k != "encrypted_content"} for part in parts]
    return as_text(content) if content != [] else ""


def with_content(turn: RawMessage, content: object) -> list[RawMessage]:
    """Fill a turn from its parts. Tool results become turns of their own, whoever carried them."""
    if isinstance(content, str):
        return [turn._replace(content=content)]
    parts = as_objects(content)
    results = [
        RawMessage(
            Role.TOOL,
            result_of(next(filter(None, map(part.get, _RESULTS)), None)),
            turn.id,
            turn.timestamp,
            answers=as_label(part.get("tool_use_id") or part.get("tool_call_id") or part.get("id")),
        )
        for part in parts
        if kind_of(part).endswith(_RESULT_PARTS)
    ]
    # LangChain lists a call both among the parts and beside them.
    listed = {call.id for call in turn.calls} - {None}
    asked = (read_call(part) for part in parts if kind_of(part).endswith(_CALL_PARTS))
    calls = tuple(call for call in asked if call.id not in listed)
    text = result_of(content) if turn.role is Role.TOOL and not results else text_of(content)
    own = turn._replace(content=text, calls=turn.calls + calls)
    if results and own.is_empty:
        return results
    return [own, *results] if own.calls else [*results, own]


def message_fields(message: object) -> Fields:
    """A message as one flat object, whatever wraps it. What is no message gives an empty one."""
    match message:
        case BaseModel():
            return message.model_dump()
        case [str(role), str() | list() as content]:
            return {"role": role, "content": content}
        case {"lc": 1, "id": [*_, str(class_name)], "kwargs": dict(fields)}:
            return {"type": class_name, **fields}
        case {"type": str(kind), "data": dict(fields)} if "content" in fields:
            return {**fields, "type": kind}
    return as_object(message)


def is_message(message: object) -> bool:
    """Whether it has a message's shape. It may still be a broken one."""
    fields = message_fields(message)
    return "role" in fields or "content" in fields or _is_item(fields)


def read_message(message: object, source: InputFile, usual: Role | None = None) -> list[RawMessage]:
    """The turns in one message or item, which may be none. `usual` is for one with no role."""
    fields = message_fields(message)
    # LangChain puts its summary of a long chat in the user's name.
    is_summary = as_object(fields.get("additional_kwargs")).get("lc_source") == "summarization"
    if is_summary or kind_of(fields) in _UNSPOKEN:
        return []
    turn = RawMessage(
        Role.ASSISTANT,
        id=as_label(fields.get("id")),
        timestamp=read_time(fields.get("timestamp"), source),
    )
    if _is_item(fields):
        return _item(turn, fields)
    speaker = _speaker(fields)
    turn = turn._replace(
        role=usual if usual and not speaker else read_role(speaker, source),
        name=as_label(fields.get("name")),
        calls=_calls(fields),
        answers=as_label(fields.get("tool_call_id")),
    )
    if not turn.calls and not any(key in fields for key in _SAID):
        raise BrokenRecordError("a message has no content; name its key with --column content=KEY")
    said = _first(fields, *_SAID)
    return with_content(turn, "" if said is None else _plain(said))


def _speaker(fields: Fields) -> object:
    """The role, or else LangChain's type: `ai`, or a class such as `AIMessageChunk`."""
    if fields.get("role") is not None:
        return fields["role"]
    kind = kind_of(fields)
    return next((kind.removesuffix(end) for end in _LANGCHAIN_CLASSES if kind.endswith(end)), kind)


def _plain(value: object) -> object:
    """A reply's parts and calls are often put into a history as the SDK's own objects."""
    if not isinstance(value, list | tuple):
        return value
    return [each.model_dump() if isinstance(each, BaseModel) else each for each in value]


def _calls(fields: Fields) -> tuple[RawToolCall, ...]:
    for holder in (fields, as_object(fields.get("additional_kwargs"))):
        listed = as_objects(_plain(decoded(holder.get("tool_calls"))))
        if calls := listed or as_objects([holder.get("function_call")]):
            return tuple(map(read_call, calls))
    return ()


def _is_item(fields: Fields) -> bool:
    """A Responses item that is no message. New types keep coming, so it goes by shape."""
    kind = kind_of(fields)
    is_typed = "_" in kind or kind in _UNSPOKEN or (bool(kind) and "call_id" in fields)
    return is_typed and _first(fields, "role", *_SAID) is None


def _item(turn: RawMessage, item: Fields) -> list[RawMessage]:
    """A call, a result, or both for a tool that the provider ran. Bookkeeping gives neither."""
    kind = kind_of(item)
    call = read_call(item, kind.removesuffix("_call"))
    output = _first(item, "output", "outputs", "results")
    result = turn._replace(role=Role.TOOL, content=result_of(output), answers=call.id)
    if kind.endswith("_call"):
        return [turn._replace(calls=(call,)), *([result] if output else [])]
    return [result] if kind.endswith("_output") else []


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
