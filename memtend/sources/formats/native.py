"""Native conversations, of which OpenAI's chat format is a part, and bare lists of messages."""

from collections.abc import Iterable, Iterator

from memtend.schemas.conversation import Conversation
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.columns import match_columns
from memtend.sources.decoding.values import as_list, as_object, decoded, is_set
from memtend.sources.formats.messages import (
    RawMessage,
    assemble,
    is_message,
    kind_of,
    message_fields,
    read_message,
)
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, Record


def recognises(fields: Fields, options: ReadOptions) -> bool:
    messages = decoded(fields.get(options.columns.get("messages", "messages")))
    role = options.columns.get("role", "role")
    return (
        messages == []
        or any(is_message(each) or role in as_object(each) for each in as_list(messages))
        or _is_langchain_message(fields, options)
        or is_responses_item(fields, options)
    )


def _is_langchain_message(fields: Fields, options: ReadOptions) -> bool:
    message = message_fields(fields)
    is_spoken = kind_of(message) in ("human", "ai", "humanmessage", "aimessage")
    return is_spoken and "role" not in message and _stands_alone(fields, options)


def is_responses_item(fields: Fields, options: ReadOptions) -> bool:
    """Whether a record is an item of a saved history, and cannot be a row of a table."""
    is_item = (kind_of(fields) == "message" and isinstance(fields.get("content"), list)) or (
        kind_of(fields) == "function_call" and "role" not in fields
    )
    return is_item and _stands_alone(fields, options)


def _stands_alone(fields: Fields, options: ReadOptions) -> bool:
    """A message that names no conversation and no person. Its `id` is its own."""
    columns = match_columns(fields.keys() - {"id"}, options)
    return is_message(fields) and not columns.keys() & {"messages", "conversation", "subject"}


def read(records: Iterable[Record], source: InputFile) -> Iterator[Conversation]:
    """Each record is a conversation, or else the whole file is the messages of one."""
    turns: list[RawMessage] = []
    is_one = None
    for position, fields, *_ in source.sound(records):
        if is_one is None:
            is_one = _stands_alone(fields, source.options)
        conversation = None
        with source.at(position):
            if is_one and _stands_alone(fields, source.options):
                turns += read_message(_renamed(fields, source), source)
            else:
                conversation = parse(fields, source)
        if conversation is not None:
            yield conversation
    if turns:
        yield assemble(turns)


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
        if not (fields := message_fields(message)):
            raise BrokenRecordError(f"message {number} is not an object with a role and content")
        turns += read_message(_renamed(fields, source), source)
    given_id = record.get(source.options.columns.get("conversation", "id"), record.get("id"))
    return assemble(turns, given_id, record.get("subject"), record.get("project"))


def _renamed(fields: Fields, source: InputFile) -> Fields:
    columns = source.options.columns
    if not columns:
        return fields
    return {**fields, **{field: fields[key] for field, key in columns.items() if key in fields}}


FORMAT: Format[Conversation] = Format("native", recognises, read)
