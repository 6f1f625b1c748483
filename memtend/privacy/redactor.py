"""Replace private values with placeholders, before any text is stored or sent to a model."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b

from memtend.home import Home
from memtend.privacy.detector import Detector
from memtend.privacy.detectors.answers import asked_for
from memtend.privacy.fields import Field, parse
from memtend.privacy.known import Fingerprints, Placeholders
from memtend.privacy.lexicon import NAMELIKE, english, lexicon
from memtend.privacy.passage import Passage, PrivateKind
from memtend.privacy.rewriter import Rewriter
from memtend.privacy.second_check import seems_to_hold_a_credential
from memtend.schemas.base import storable
from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.corpus import Corpus
from memtend.schemas.policy import Policy, Privacy, Redaction

_REPLIES_TO_A_QUESTION = 3
_LONGEST_ANSWER = 1000
_NOTHING: frozenset[PrivateKind] = frozenset()


@dataclass(frozen=True)
class Redacted:
    conversation: Conversation
    removed: frozenset[str]  # keyed hashes of the removed values, for `Redactor.text`


class Redactor:
    """Holds only its settings, so it can be pickled and shared between threads."""

    def __init__(
        self, privacy: Privacy, rules: Redaction, key: bytes, *, local_models: bool = False
    ) -> None:
        self._detector = Detector(privacy, rules, local_models=local_models)
        self._key = blake2b(key, person=b"redaction").digest()
        self._rules = rules

    @property
    def keeps_subjects(self) -> bool:
        return self._detector.keeps_names

    def conversation(self, conversation: Conversation) -> Redacted:
        """Redact what was said, who said it and the arguments of tool calls."""
        placeholders = Placeholders(keep_names=self._detector.keeps_names)
        if conversation.subject and not self.keeps_subjects:
            placeholders.add_subject(conversation.subject)
        texts = iter(Rewriter(self._detector, placeholders).run(list(_fields(conversation))))
        messages = tuple(_refill(message, texts) for message in conversation.messages)
        removed = placeholders.fingerprints(self._key)
        return Redacted(conversation.but(messages=messages), removed)

    def said_by(self, subject: str | None, *texts: str) -> list[str]:
        """Redact texts as one conversation, so that a shared corpus loses the subject's id too."""
        messages = tuple(
            Message(id=str(n), role=Role.USER, content=text) for n, text in enumerate(texts)
        )
        redacted = self.conversation(Conversation(subject=subject, messages=messages))
        return [message.content for message in redacted.conversation.messages]

    def text(self, text: str, removed: frozenset[str] = frozenset()) -> str:
        """Redact one statement, and any value in it that a conversation had `removed`."""
        earlier = Fingerprints(self._key, removed) if removed else None
        placeholders = Placeholders(keep_names=self._detector.keeps_names)
        rewriter = Rewriter(self._detector, placeholders, earlier)
        return rewriter.run([(parse(text), _NOTHING)])[0]

    def suspects(self, memory: str) -> bool:
        """The second check, for a text that is already redacted. What the owner allows passes."""
        return seems_to_hold_a_credential(self._detector.without_allowed(memory))

    def is_private(self, memory: str, removed: frozenset[str] = frozenset()) -> bool:
        """Whether either check objects to storing it as it is."""
        return self.suspects(memory) or self.text(memory, removed) != memory

    def keeping_names(self) -> "Redactor":
        return Redactor(Privacy.PERSONAL, self._rules, self._key)

    def digest(self, value: str) -> str:
        return Fingerprints(self._key).of(storable(value))


def redactor_for(home: Home, corpus: Corpus, policy: Policy) -> Redactor:
    # The corpus decides about the name model, so that no way in redacts less than another.
    return Redactor(
        corpus.privacy, policy.redaction, home.key, local_models=corpus.engine.local_models
    )


def _fields(conversation: Conversation) -> Iterator[tuple[Field, frozenset[PrivateKind]]]:
    """Each text in the order of `_refill`, with what it was asked to give."""
    question, replies, wanted = "", 0, _NOTHING
    for message in conversation.messages:
        asked = _NOTHING
        if message.role is Role.ASSISTANT and message.content:
            question, replies = message.content, 0
        elif message.role is Role.USER and replies < _REPLIES_TO_A_QUESTION:
            wanted, replies = wanted if replies else asked_for(question), replies + 1
            asked = wanted if len(message.content) <= _LONGEST_ANSWER else _NOTHING
        if message.name and message.role is not Role.TOOL:
            yield Field(message.name, kind=_speaker_kind(message.name, message.role)), _NOTHING
        yield parse(message.content), asked
        for call in message.tool_calls:
            yield parse(call.function.arguments), _NOTHING


@lru_cache(maxsize=1024)
def _speaker_kind(name: str, role: Role) -> PrivateKind | None:
    """Speakers are often named for their job ("customer", "planner_agent") or their model."""
    words = Passage(name).lower
    if role is not Role.USER:
        person = name.istitle() and all(lexicon().sense(word) in NAMELIKE for word in words)
        return PrivateKind.PERSON if person else None
    plain = all(word in english() or word.isdigit() for word in words)
    if plain and (lexicon().familiar.isdisjoint(words) and "will" not in words):
        return None
    return PrivateKind.USER if any(map(str.isdigit, name)) else PrivateKind.PERSON


def _refill(message: Message, texts: Iterator[str]) -> Message:
    name = next(texts) if message.name and message.role is not Role.TOOL else message.name
    content = next(texts)
    if not message.tool_calls and (name, content) == (message.name, message.content):
        return message
    calls = tuple(
        call.but(function=call.function.but(arguments=next(texts))) for call in message.tool_calls
    )
    if (name, content, calls) == (message.name, message.content, message.tool_calls):
        return message
    return message.but(name=name, content=content, tool_calls=calls)
