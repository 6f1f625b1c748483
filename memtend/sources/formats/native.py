"""Native conversations, of which OpenAI's chat format is a part."""

from memtend.schemas.conversation import Conversation
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, as_object, as_objects, decoded, is_set
from memtend.sources.formats.messages import (
    RawMessage,
    assemble,
    read_call,
    read_role,
    read_time,
    with_content,
)
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, one_by_one

_SAID = ("content", "parts", "text", "refusal")


def recognises(fields: Fields, options: ReadOptions) -> bool:
    messages = decoded(fields.get(options.columns.get("messages", "messages")))
    role = options.columns.get("role", "role")
    return messages == [] or any(role in item or "content" in item for item in as_objects(messages))


def read_message(message: Fields, source: InputFile) -> list[RawMessage]:
    calls = as_objects(decoded(message.get("tool_calls"))) or as_objects(
        [message.get("function_call")]
    )
    turn = RawMessage(
        read_role(message.get("role"), source),
        id=as_label(message.get("id")),
        timestamp=read_time(message.get("timestamp"), source),
        name=as_label(message.get("name")),
        calls=tuple(map(read_call, calls)),
        answers=as_label(message.get("tool_call_id")),
    )
    if not calls and not any(key in message for key in _SAID):
        raise BrokenRecordError("a message has no content; name its key with --column content=KEY")
    said = (message[key] for key in _SAID if message.get(key) is not None)
    return with_content(turn, next(said, ""))


def parse(record: Fields, source: InputFile) -> Conversation | None:
    record = _renamed(record, source)
    if is_set(record.get("is_do_not_remember")):
        source.opt_out()
        return None
    messages = decoded(record.get("messages"))
    if not isinstance(messages, list | tuple):
        raise BrokenRecordError("it has no list of messages")
    if isinstance(record.get("subject"), dict | list):
        raise BrokenRecordError("its subject is not a string or a number")
    turns = []
    for number, message in enumerate(messages, 1):
        if not as_object(message):
            raise BrokenRecordError(f"message {number} is not an object with a role and content")
        turns += read_message(_renamed(message, source), source)
    given_id = record.get(source.options.columns.get("conversation", "id"), record.get("id"))
    return assemble(turns, given_id, record.get("subject"), record.get("project"))


def _renamed(fields: Fields, source: InputFile) -> Fields:
    columns = source.options.columns
    if not columns:
        return fields
    return {**fields, **{field: fields[key] for field, key in columns.items() if key in fields}}


FORMAT: Format[Conversation] = Format("native", recognises, one_by_one(parse))
