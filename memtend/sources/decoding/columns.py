"""Which column of a table holds which field."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any

from memtend.errors import InputError
from memtend.schemas.reading import ReadOptions

# The likeliest name comes first. A column serves the first field that claims it.
_USUAL_NAMES = {
    "messages": "messages",
    # One whole message as JSON, as agent frameworks keep their history.
    "item": "message_data message_json",
    "content": "content text message body message_text message_content message_body utterance msg",
    "role": "role sender_type author_role author_type sender_role speaker_role message_role "
    "speaker sender author from who",
    "conversation": "conversation_id conversation conv_id convo_id thread_id session_id chat_id "
    "dialogue_id dialog_id ticket_id case_id thread session chat ticket id",
    "timestamp": "timestamp created_at sent_at datetime date_time created create_time ts time date",
    "subject": "subject_id user_id customer_id subject end_user_id client_id contact_id visitor_id "
    "user customer",
    "project": "project project_id project_name",
    "id": "message_id msg_id id uuid",
    "name": "name author_name sender_name speaker_name",
    "order": "order position seq sequence turn turn_index turn_number turn_id message_index",
    "tool_calls": "tool_calls",
    "tool_call_id": "tool_call_id",
}
_TRACE_COLUMNS = (
    {"traceid", "type", "starttime"},
    {"id", "timestamp", "sessionid", "input", "output"},
    {"id", "timestamp", "sessionid", "bookmarked"},
    {"runtype", "inputs"},
    {"traceid", "attributes"},
)
_MEANINGS = {
    "content": "the message text",
    "role": "the speaker's role",
}


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """`Conversation ID`, `conversationId` and `conversation_id` are one name."""
    return re.sub(r"[\W_]+", "", name).casefold() or name


def folded(row: Mapping[str, object]) -> dict[str, Any]:
    return {fold(name): value for name, value in row.items()}


def check_fields(options: ReadOptions) -> None:
    for field in options.columns.keys() - _USUAL_NAMES.keys():
        raise InputError(f"--column has no field {field}. Use one of: {', '.join(_USUAL_NAMES)}.")


def match_columns(names: Iterable[str], options: ReadOptions) -> dict[str, str]:
    """The column for each field that has one."""
    free = {fold(name): name for name in reversed(list(names))}
    found = {
        field: free[fold(name)] for field, name in options.columns.items() if fold(name) in free
    }
    free = {folded: name for folded, name in free.items() if name not in found.values()}
    for field, usual in _USUAL_NAMES.items():
        if field not in options.columns:
            for name in map(fold, usual.split()):
                if name in free:
                    found[field] = free.pop(name)
                    break
    return found


def holds_messages(names: Collection[str], options: ReadOptions) -> bool:
    """As a table of messages or conversations does, or one that a tracing tool exports."""
    found, present = match_columns(names, options), set(map(fold, names))
    is_of_messages = (
        bool(found.keys() & {"messages", "item"}) or {"role", "content"} <= found.keys()
    )
    return is_of_messages or any(present >= each for each in _TRACE_COLUMNS)


def require_columns(table: str, names: list[str], options: ReadOptions) -> dict[str, str]:
    found = match_columns(names, options)
    listed = ", ".join(name[:40] for name in names[:30])
    for field in options.columns.keys() - found.keys():
        raise InputError(
            f"{table} has no column {options.columns[field]} (found: {listed}). "
            f"Correct --column {field}=NAME."
        )
    if "messages" in found and not {"role", "content"} <= found.keys():
        return found
    found.pop("messages", None)
    if "item" in found and not {"role", "content"} <= found.keys():
        return found
    found.pop("item", None)
    spare = [name for name in names if name not in found.values()]
    for field, meaning in _MEANINGS.items():
        if field not in found:
            raise InputError(
                f"{table} has no column for {meaning} (found: {listed}). "
                f"Name it with --column {field}={spare[0] if len(spare) == 1 else 'NAME'}."
            )
    return found
