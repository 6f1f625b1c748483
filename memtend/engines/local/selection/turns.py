"""A conversation as turns of sentences, without what no person meant to say in it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.memory import MAX_MEMORY_CHARS
from memtend.text.sentences import split_sentences

# What is said this often, numbers aside, comes from a machine.
_BOILERPLATE_REPEATS = 10
_MAX_SENTENCE_CHARS = 2 * MAX_MEMORY_CHARS
_MAX_NAME_CHARS = 60
# Only right after the opening line. Further down, it may be a part of what was pasted.
_ANNOUNCED_QUOTATION = re.compile(r".+\n\s*+(?:(?:>.*\n)++|```.*\n(?:(?!```).*\n)*+```\s*\n)")
_CAPITALISED = re.compile(r"(?<= )[A-Z][a-z]+ ")
_DIGITS = re.compile(r"\d+")
# How agents answer a scheduled wake-up call.
_IDLE_REPLY = re.compile(r"\W*(?:HEARTBEAT_OK|NO_REPLY)\b")
# Agent harnesses put their own notes in the user's turn, in tags such as <system-reminder>.
_HARNESS_TAG = re.compile(r"^[ \t]*<([a-z]+(?:[-_][a-z]+)+|system|instructions)>", re.I | re.M)


@dataclass(frozen=True, slots=True)
class SpeakerTurn:
    message: Message
    is_trusted: bool
    sentences: tuple[str, ...]

    @property
    def speaker(self) -> str:
        name = " ".join((self.message.name or "").split())
        return name[:_MAX_NAME_CHARS] or self.message.role.title()


def turns_of(conversation: Conversation, trusted: Collection[Role]) -> Iterator[SpeakerTurn]:
    """Of an untrusted assistant's messages in a row, only the last, which is the one answered."""
    heard = {Role.USER, Role.ASSISTANT, *trusted} - {Role.SYSTEM}
    spoken = [each for each in conversation.messages if each.role in heard and each.content]
    for message, reply in zip(spoken, [*spoken[1:], None], strict=False):
        is_trusted = message.role in trusted
        if _IDLE_REPLY.match(message.content) or (reply and _IDLE_REPLY.match(reply.content)):
            continue
        if not is_trusted and reply and reply.role is message.role:
            continue
        for part in _around_a_quotation(message.content) if is_trusted else [message.content]:
            if sentences := _sentences(part):
                yield SpeakerTurn(message, is_trusted, sentences)


def is_between_people(turns: Iterable[SpeakerTurn]) -> bool:
    """Talk, where no task is in hand and most of what is said is about the speakers."""
    speakers = {(turn.message.role, turn.speaker) for turn in turns}
    return len(speakers) > 1 and all(role is Role.USER for role, _ in speakers)


def _around_a_quotation(text: str) -> list[str]:
    """With the quotation left out, what follows it would pass for the text that was announced."""
    quoted = _ANNOUNCED_QUOTATION.match(text)
    return [text[: quoted.end()], text[quoted.end() :]] if quoted else [text]


def _sentences(text: str) -> tuple[str, ...]:
    sentences = split_sentences(_without_harness_notes(text))
    if len(sentences) >= _BOILERPLATE_REPEATS:
        shapes = [_DIGITS.sub("0", sentence) for sentence in sentences]
        repeats = Counter(shapes)
        shaped = zip(sentences, shapes, strict=True)
        sentences = [each for each, shape in shaped if repeats[shape] < _BOILERPLATE_REPEATS]
    return tuple(filter(None, map(_readable_end, sentences)))


def _readable_end(sentence: str) -> str:
    """A paste with no full stop runs into the sentence after it, which starts at a capital."""
    if len(sentence) <= _MAX_SENTENCE_CHARS:
        return sentence
    capital = _CAPITALISED.search(sentence, len(sentence) - MAX_MEMORY_CHARS)
    return sentence[capital.start() :] if capital else ""


def _without_harness_notes(text: str) -> str:
    kept, position = [], 0
    while tag := _HARNESS_TAG.search(text, position):
        kept.append(text[position : tag.start()])
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        position = len(text) if end < 0 else end + len(closing)
    return "\n".join([*kept, text[position:]])
