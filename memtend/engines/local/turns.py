"""A conversation as turns of readable sentences, without what no person meant to say in it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from memtend.engines.local.lexicon import CUES, tokenize
from memtend.engines.local.salience import WORTH_KEEPING, Reading, read
from memtend.engines.local.sentences import split_sentences
from memtend.engines.local.standalone import asides, dangles, impersonal, unframed
from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.memory import MAX_MEMORY_CHARS

# What is said this often in one conversation, numbers aside, comes from a machine.
_BOILERPLATE_REPEATS = 3
_DIGITS = re.compile(r"\d+")
# Agent harnesses put their own notes in the user's turn, in tags such as <system-reminder>.
_HARNESS_TAG = re.compile(r"^[ \t]*<([a-z]+(?:[-_][a-z]+)+|system|instructions)>", re.I | re.M)
# These hold for a sentence even when the words that raised them are trimmed off.
_FRAME_CUES = frozenset(
    (
        "flag",
        "standing",
        "cause",
        "new_point",
        "customer",
        "confirms",
        "agrees",
        "acknowledges",
        "takes_note",
        "denies",
        "retracts",
        "orders_curator",
        "scripted",
        "quotes",
    )
)


@dataclass(frozen=True, slots=True)
class Said:
    reading: Reading
    message: Message


@dataclass(frozen=True, slots=True)
class Turn:
    """Messages in a row from one role, with any tool traffic between them left out."""

    role: Role
    messages: tuple[Message, ...]
    used_tools: bool


def turns_of(conversation: Conversation, trusted: Collection[Role]) -> list[Turn]:
    heard = {Role.USER, Role.ASSISTANT, *trusted}
    turns: list[Turn] = []
    spoken = (each for each in conversation.messages if each.role in {*heard, Role.TOOL})
    for role, run in groupby(
        spoken, lambda each: each.role if each.role in heard else Role.ASSISTANT
    ):
        messages = list(run)
        own = tuple(each for each in messages if each.role is role)
        turns.append(Turn(role, own, used_tools=len(own) < len(messages)))
    return turns


class Listener:
    """Reads the turns of one conversation on demand, and each only once."""

    def __init__(self, turns: list[Turn]) -> None:
        self._turns = turns
        self._heard: dict[int, list[Said]] = {}
        self._readings: dict[str, Reading] = {}

    def __getitem__(self, index: int) -> list[Said]:
        if not 0 <= index < len(self._turns):
            return []
        if index not in self._heard:
            messages = self._turns[index].messages
            self._heard[index] = [said for each in messages for said in self._listen(each)]
        return self._heard[index]

    def follows_tool(self, index: int) -> bool:
        return index >= 0 and self._turns[index].used_tools

    def _listen(self, message: Message) -> Iterator[Said]:
        sentences = split_sentences(_without_harness_notes(message.content))
        repeats = Counter(shapes := [_DIGITS.sub("0", sentence) for sentence in sentences])
        readings = []
        for sentence, its_shape in zip(sentences, shapes, strict=True):
            is_filler = repeats[its_shape] >= _BOILERPLATE_REPEATS and its_shape in self._readings
            if is_filler or len(sentence) > 2 * MAX_MEMORY_CHARS:
                continue
            self._readings[its_shape] = reading = _statement_in(sentence)
            readings.append(reading)
        if any(reading.has("orders_curator", "scripted") for reading in readings):
            return
        for reading in readings:
            if reading.has("quotes") and reading.has("command", "question"):
                return
            yield Said(reading, message)


def numbers(text: str) -> set[str]:
    return set(_DIGITS.findall(text))


def _statement_in(sentence: str) -> Reading:
    """The part of a sentence that could be kept, which may be nothing."""
    text = impersonal(unframed(sentence))
    reading = read(text)
    is_trimmed = len(text) < len(sentence)
    cues = CUES.names_in(tokenize(sentence)) if is_trimmed else reading.cues
    is_mixed = reading.has("question", "command", "one_off", "chatter", "personal", "snapshot")
    if is_mixed and not reading.has("hedge") and reading.weight < WORTH_KEEPING:
        parts = (part for part in map(read, asides(text)) if _is_statement(part))
        reading = max(parts, key=lambda part: part.weight, default=reading)
    return replace(reading, cues=reading.cues | (_FRAME_CUES & cues))


def _is_statement(part: Reading) -> bool:
    is_whole = part.has("generic", "habitual", "firm") and not dangles(part)
    return is_whole and not part.faults and part.weight > WORTH_KEEPING


def _without_harness_notes(text: str) -> str:
    kept, position = [], 0
    while tag := _HARNESS_TAG.search(text, position):
        kept.append(text[position : tag.start()])
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        position = len(text) if end < 0 else end + len(closing)
    return "\n".join([*kept, text[position:]])
