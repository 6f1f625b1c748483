"""One step of a trace, whichever tool recorded it, and the names of its session and user."""

import re
from collections.abc import Sequence
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from memtend.sources.decoding.columns import fold
from memtend.sources.decoding.values import as_label
from memtend.sources.formats.messages import RawMessage
from memtend.sources.input_file import Fields

# The likeliest come first.
_SESSIONS = ("conversationid", "sessionid", "threadid", "chatid")
_USERS = ("userid", "enduserid", "customerid")
# An id's name, alone or under one vendor's prefix, or among an application's own properties.
# `thread.id` is not among them: OpenTelemetry means the operating system's.
_ID = re.compile(
    r"(?P<prefix>\w+\.|gcp\.vertex\.agent\.|.*(?:metadata|properties)\.)??"
    r"(?P<name>(?:conversation|session|user|enduser)\.id|\w+)",
    re.IGNORECASE,
)
# Their sessions and users are a connection's or an account's.
_MACHINERY = {"db.", "mcp.", "process.", "os.", "rpc.", "messaging."}


class SpanKind(Enum):
    MODEL = auto()
    TOOL = auto()
    AGENT = auto()
    # A guardrail, an evaluator or a retriever, whose model calls are no part of the chat.
    ASIDE = auto()
    OTHER = auto()


class Names(NamedTuple):
    conversation: str | None = None
    subject: str | None = None


class TraceSpan(NamedTuple):
    trace: str
    id: str | None
    parent: str | None
    kind: SpanKind
    start: datetime | None
    end: datetime | None
    names: Names
    # What holds if no span of the trace says otherwise, such as a resource's attributes.
    default_names: Names
    asked: Sequence[RawMessage] = ()
    answered: Sequence[RawMessage] = ()
    # Whether `asked` was a plain argument, which need not be anyone's words.
    is_bare: bool = False
    # One message of a call, as a log has it, and not the whole call.
    is_event: bool = False


def first(fields: Fields, *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), None)


def names_in(attributes: Fields) -> Names:
    """It goes by the shape of a key, as every vendor has its own."""
    found: dict[str, str] = {}
    for key in sorted((key for key in attributes if key[-2:].lower() == "id"), key=_preference):
        shape, value = _ID.fullmatch(key), as_label(attributes[key])
        if shape and value and shape["prefix"] not in _MACHINERY:
            found.setdefault(fold(shape["name"]), value)
    return Names(first(found, *_SESSIONS), first(found, *_USERS))


def _preference(key: str) -> tuple[bool, int, str]:
    """OpenTelemetry's own spelling before a vendor's."""
    return not key.endswith(".id"), len(key), key
