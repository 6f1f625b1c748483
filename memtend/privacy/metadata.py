"""The short fields beside a text: projects, tags, function names and ids."""

import re
from collections.abc import Iterable
from functools import lru_cache

from memtend.privacy.redactor import Redactor
from memtend.schemas.base import storable
from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.memory import MAX_LABEL_CHARS, MAX_TAGS, Citation

_MAX_ID_CHARS = 200
_DIGEST_CHARS = 8
_PLAIN_LABEL = re.compile(r"[\w .+#-]{0,30}")
_OPAQUE_ID = re.compile(rf"[\w.:/#=|+-]{{0,{_MAX_ID_CHARS}}}")
_FUNCTION_NAME = re.compile(rf"[A-Za-z_.-]{{0,{MAX_LABEL_CHARS}}}")
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


@lru_cache(maxsize=1024)
def without_private_values(label: str, redactor: Redactor) -> str:
    """A plain label keeps its names: many projects have a first name, and must stay distinct."""
    is_harmless = _PLAIN_LABEL.fullmatch(label) and redactor.keeping_names().text(label) == label
    text = label if is_harmless else redactor.text(label)
    return "[SECRET_1]" if redactor.suspects(text) else text


def redacted_label(label: str, redactor: Redactor) -> str:
    """On one line and bounded. A digest keeps two long labels apart that begin alike."""
    text = without_private_values(_BREAKS.sub(" ", storable(label)).strip(), redactor)
    if len(text) <= MAX_LABEL_CHARS:
        return text
    # Cutting a word short can leave one that looks private.
    head = without_private_values(text[: MAX_LABEL_CHARS - 3 * _DIGEST_CHARS], redactor)
    return f"{head[: MAX_LABEL_CHARS - _DIGEST_CHARS - 1]}…{_letters(redactor.digest(text))}"


def redacted_tags(tags: Iterable[str], redactor: Redactor) -> tuple[str, ...]:
    distinct = dict.fromkeys(redacted_label(tag, redactor) for tag in tags)
    return tuple(filter(None, distinct))[:MAX_TAGS]


def redacted_id(given: str, redactor: Redactor) -> str:
    """An id must stay unique, so one that says too much is replaced whole, by its digest."""
    if _OPAQUE_ID.fullmatch(given):
        return given
    is_harmless = len(given) <= _MAX_ID_CHARS and given.isprintable()
    if is_harmless and redactor.text(given) == given:
        return given
    return f"id-{redactor.digest(given)}"


def with_redacted_metadata(conversation: Conversation, redactor: Redactor) -> Conversation:
    """Everything but what was said, who said it and the subject."""
    return conversation.but(
        id=conversation.id and redacted_id(conversation.id, redactor),
        project=conversation.project and redacted_label(conversation.project, redactor),
        messages=tuple(_redacted_message(message, redactor) for message in conversation.messages),
    )


def redacted_citation(citation: Citation, redactor: Redactor) -> Citation:
    """For citations that were imported, and so may hold anything."""
    ids = {
        name: redacted_id(given, redactor)
        for name in ("conversation_key", "conversation_id", "subject_hash")
        if (given := getattr(citation, name))
    }
    return citation.but(
        **ids, message_ids=tuple(redacted_id(m, redactor) for m in citation.message_ids)
    )


def _redacted_message(message: Message, redactor: Redactor) -> Message:
    has_only_an_id = not (message.name or message.tool_calls or message.tool_call_id)
    if has_only_an_id and _OPAQUE_ID.fullmatch(message.id):
        return message
    calls = tuple(
        call.but(
            id=call.id and redacted_id(call.id, redactor),
            function=call.function.but(name=_redacted_name(call.function.name, redactor)),
        )
        for call in message.tool_calls
    )
    # A speaker's name is redacted with what was said, so that it gets the same placeholder.
    name = message.name and (
        _redacted_name(message.name, redactor)
        if message.role is Role.TOOL
        else message.name[:_MAX_ID_CHARS]
    )
    return message.but(
        id=redacted_id(message.id, redactor),
        name=name,
        tool_calls=calls,
        tool_call_id=message.tool_call_id and redacted_id(message.tool_call_id, redactor),
    )


def _redacted_name(function: str, redactor: Redactor) -> str:
    return function if _FUNCTION_NAME.fullmatch(function) else redacted_label(function, redactor)


def _letters(digest: str) -> str:
    """Without digits, it cannot be taken for a key."""
    return digest[:_DIGEST_CHARS].translate(str.maketrans("0123456789", "ghijklmnop"))
