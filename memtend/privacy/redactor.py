"""Replace private values with placeholders, before any text is stored or sent to a model."""

import hashlib
import re
from dataclasses import dataclass

from memtend.schemas.conversation import Conversation
from memtend.schemas.policy import Privacy, Redaction

_VALUES = re.compile(
    r"(?P<EMAIL>(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[a-zA-Z]{2,63}){1,6})"
    r"|(?P<SECRET>(?<![A-Za-z0-9])(?:sk-|ghp_|AKIA)[A-Za-z0-9_-]{16,})"
    r"|(?P<PHONE>\(?\b\d{3}\)?[ -]\d{3}-\d{4}\b)"
)


@dataclass(frozen=True)
class Redacted:
    conversation: Conversation
    removed: frozenset[str]


class Redactor:
    def __init__(
        self, privacy: Privacy, rules: Redaction, key: bytes, *, local_models: bool = False
    ) -> None:
        self._key = key

    def conversation(self, conversation: Conversation) -> Redacted:
        seen: dict[str, str] = {}
        messages = tuple(m.but(content=_replace(m.content, seen)) for m in conversation.messages)
        removed = (hashlib.sha256(self._key + v.encode()).hexdigest()[:12] for v in seen)
        return Redacted(conversation.but(messages=messages), frozenset(removed))

    def text(self, text: str, removed: frozenset[str] = frozenset()) -> str:
        return _replace(text, {})


def _replace(text: str, seen: dict[str, str]) -> str:
    return _VALUES.sub(lambda m: seen.setdefault(m[0], f"[{m.lastgroup}_{len(seen) + 1}]"), text)
