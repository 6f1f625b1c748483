"""ShareGPT datasets."""

from memtend.schemas.conversation import Conversation, Role
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, as_object, as_objects, as_text, decoded
from memtend.sources.formats.messages import (
    RawMessage,
    RawToolCall,
    assemble,
    read_call,
    read_role,
    with_content,
)
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, one_by_one


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return any("from" in entry for entry in as_objects(fields.get("conversations")))


def parse(record: Fields, source: InputFile) -> Conversation:
    entries = record.get("conversations")
    if not isinstance(entries, list):
        raise BrokenRecordError("it has no list under conversations")
    turns = [RawMessage(Role.SYSTEM, as_text(record["system"]))] if record.get("system") else []
    for entry in map(as_object, entries):
        speaker, value = entry.get("from"), entry.get("value")
        if (as_label(speaker) or "").lower() == "function_call":
            asked = decoded(value)
            calls = tuple(map(read_call, as_objects(asked) or as_objects([asked])))
            turns.append(
                RawMessage(Role.ASSISTANT, calls=calls or (RawToolCall("tool", as_text(value)),))
            )
        else:
            turns += with_content(RawMessage(read_role(speaker, source)), value)
    return assemble(turns, record.get("id"))


FORMAT: Format[Conversation] = Format("sharegpt", recognises, one_by_one(parse))
