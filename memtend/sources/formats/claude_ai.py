"""Claude.ai's data export. Attachments are documents, not anyone's words, and are left out."""

from memtend.schemas.conversation import Conversation
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, as_object
from memtend.sources.formats.messages import RawMessage, assemble, read_role, with_content
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, one_by_one


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return "chat_messages" in fields


def parse(record: Fields, source: InputFile) -> Conversation:
    messages = record.get("chat_messages")
    if not isinstance(messages, list):
        raise BrokenRecordError("it has no list under chat_messages")
    turns = []
    # A question and its answer often share a timestamp, so the file's order stands.
    for message in _last_branch([as_object(message) for message in messages]):
        turn = RawMessage(
            read_role(message.get("sender"), source),
            id=as_label(message.get("uuid")),
            timestamp=source.calendar.read_or_none(message.get("created_at")),
        )
        # `text` repeats the blocks, with the reasoning mixed in.
        for content in (message.get("content"), message.get("text")):
            if said := [part for part in with_content(turn, content) if not part.is_empty]:
                turns += said
                break
    return assemble(turns, record.get("uuid"), as_object(record.get("account")).get("uuid"))


def _last_branch(messages: list[Fields]) -> list[Fields]:
    """Exports that name each message's parent also hold the edits that were abandoned."""
    if not all(message.get("parent_message_uuid") for message in messages[1:]):
        return messages
    branch = messages[-1:]
    for message in reversed(messages[:-1]):
        if message.get("uuid") == branch[-1].get("parent_message_uuid"):
            branch.append(message)
    return branch[::-1]


FORMAT: Format[Conversation] = Format("claude-ai", recognises, one_by_one(parse))
