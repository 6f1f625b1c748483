"""ChatGPT's data export, in which each conversation is a tree of edits and retries."""

from memtend.schemas.conversation import Conversation, Role
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, as_object, as_text, is_set
from memtend.sources.formats.messages import (
    RawMessage,
    RawToolCall,
    assemble,
    kind_of,
    read_role,
    text_of,
)
from memtend.sources.input_file import BrokenRecordError, Fields, Format, InputFile, one_by_one

_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
_SPOKEN = ("", "text", "multimodal_text", "code")


def recognises(fields: Fields, _: ReadOptions) -> bool:
    nodes = as_object(fields.get("mapping")).values()
    return "current_node" in fields or any("message" in as_object(node) for node in nodes)


def parse(record: Fields, source: InputFile) -> Conversation | None:
    if is_set(record.get("is_do_not_remember")):
        source.opt_out()
        return None
    if not isinstance(record.get("mapping"), dict):
        raise BrokenRecordError("it has no mapping of messages")
    nodes = {key: as_object(node) for key, node in record["mapping"].items()}
    last = as_label(record.get("current_node"))
    started = source.calendar.read_or_none(record.get("create_time"))
    turns = []
    for key in _branch(nodes, last if last in nodes else _newest_leaf(nodes, source)):
        turn = _turn(key, as_object(nodes[key].get("message")), source)
        if turn and not turn.is_empty:
            turns.append(turn._replace(timestamp=turn.timestamp or started))
    return assemble(turns, record.get("conversation_id") or record.get("id"))


def _branch(nodes: dict[str, Fields], key: str | None) -> list[str]:
    """The way from the root to one node. Every other branch was abandoned."""
    way: dict[str, None] = {}
    while key is not None and key in nodes:
        if key in way:
            raise BrokenRecordError("its messages form a loop")
        way[key] = None
        key = as_label(nodes[key].get("parent"))
    return list(reversed(way))


def _newest_leaf(nodes: dict[str, Fields], source: InputFile) -> str | None:
    def written(key: str) -> float:
        time = source.calendar.read_or_none(as_object(nodes[key].get("message")).get("create_time"))
        return time.timestamp() if time else 0

    parents = {as_label(node.get("parent")) for node in nodes.values()}
    return max((key for key in reversed(nodes) if key not in parents), key=written, default=None)


def _turn(key: str, message: Fields, source: InputFile) -> RawMessage | None:
    author, content = as_object(message.get("author")), as_object(message.get("content"))
    metadata = as_object(message.get("metadata"))
    if not message or any(is_set(metadata.get(flag)) for flag in _HIDDEN):
        return None
    role = read_role(author.get("role"), source)
    # The other kinds are reasoning, custom instructions and ChatGPT's own memory.
    if role is not Role.TOOL and kind_of(content) not in _SPOKEN:
        return None
    text = text_of(content.get("parts")) or as_text(content.get("text") or content.get("result"))
    turn = RawMessage(
        role, text, as_label(key), source.calendar.read_or_none(message.get("create_time"))
    )
    recipient = as_label(message.get("recipient")) or "all"
    if role is Role.ASSISTANT and recipient != "all":
        return turn._replace(content="", calls=(RawToolCall(recipient, text),))
    return turn._replace(name=as_label(author.get("name"))) if role is Role.TOOL else turn


FORMAT: Format[Conversation] = Format("chatgpt", recognises, one_by_one(parse))
