"""A conversation as turns of readable sentences, without what no person meant to say in it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

from memtend.engines.local.lexicon import CUES, tokenize
from memtend.engines.local.selection.references import dangles
from memtend.engines.local.selection.salience import WORTH_KEEPING, CuedSentence, read
from memtend.engines.local.selection.sentences import split_sentences
from memtend.engines.local.selection.standalone import asides, impersonal, unframed
from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.memory import MAX_MEMORY_CHARS

# What is said this often, numbers aside, comes from a machine.
BOILERPLATE_REPEATS = 10
_MAX_SENTENCE_CHARS = 2 * MAX_MEMORY_CHARS
_CAPITALISED = re.compile(r"(?<= )[A-Z][a-z]+ ")
# How agents answer a scheduled wake-up call.
_IDLE_REPLY = re.compile(r"\W*(?:HEARTBEAT_OK|NO_REPLY)\b")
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
    reading: CuedSentence
    message: Message


@dataclass(frozen=True, slots=True)
class SpeakerTurn:
    """Messages in a row from one role, with any tool traffic between them left out."""

    role: Role
    messages: tuple[Message, ...]
    used_tools: bool


def turns_of(conversation: Conversation, trusted: Collection[Role]) -> list[SpeakerTurn]:
    heard = {Role.USER, Role.ASSISTANT, *trusted}
    turns: list[SpeakerTurn] = []
    spoken = (each for each in conversation.messages if each.role in {*heard, Role.TOOL})
    for role, run in groupby(
        spoken, lambda each: each.role if each.role in heard else Role.ASSISTANT
    ):
        messages = list(run)
        own = tuple(each for each in messages if each.role is role)
        turns.append(SpeakerTurn(role, own, used_tools=len(own) < len(messages)))
    return turns


class TurnReader:
    """Reads the turns of one conversation on demand, and each only once."""

    def __init__(self, turns: list[SpeakerTurn]) -> None:
        self._turns = turns
        self._heard: dict[int, list[Said]] = {}
        self._staged: set[int] = set()
        self._statement_in = cache(_statement_in)

    def __getitem__(self, index: int) -> list[Said]:
        if not 0 <= index < len(self._turns):
            return []
        if index not in self._heard:
            self._heard[index] = list(self._listen(index))
        return self._heard[index]

    def follows_tool(self, index: int) -> bool:
        return 0 <= index < len(self._turns) and self._turns[index].used_tools

    def text(self, index: int) -> str:
        """The turn as it was written, with its code and its questions."""
        turns = self._turns[index : index + 1]
        return "\n".join(message.content for turn in turns for message in turn.messages)

    def is_staged(self, index: int) -> bool:
        """Whether the turn held only a script, a heartbeat or orders for the curator."""
        return not self[index] and index in self._staged

    def _listen(self, index: int) -> Iterator[Said]:
        replies = [each for turn in self._turns[index + 1 : index + 2] for each in turn.messages]
        wakes_agent = any(_IDLE_REPLY.match(reply.content) for reply in replies[:1])
        for message in self._turns[index].messages:
            readings = list(self._read(message.content))
            if wakes_agent or any(each.has("orders_curator", "scripted") for each in readings):
                self._staged.add(index)
            else:
                yield from (Said(reading, message) for reading in readings)

    def _read(self, text: str) -> Iterator[CuedSentence]:
        sentences = split_sentences(_without_harness_notes(text))
        if len(sentences) >= BOILERPLATE_REPEATS:
            repeats = Counter(map(template, sentences))
            sentences = [s for s in sentences if repeats[template(s)] < BOILERPLATE_REPEATS]
        for sentence in sentences:
            reading = self._statement_in(_readable_end(sentence))
            # What follows "translate this:" is someone else's text.
            if reading.has("quotes") and ":" in sentence:
                return
            yield reading


def template(text: str) -> str:
    return _DIGITS.sub("0", text)


def numbers(text: str) -> set[str]:
    return set(_DIGITS.findall(text))


def _readable_end(sentence: str) -> str:
    """A paste with no full stop runs into the sentence after it, which starts at a capital."""
    if len(sentence) <= _MAX_SENTENCE_CHARS:
        return sentence
    capital = _CAPITALISED.search(sentence, len(sentence) - MAX_MEMORY_CHARS)
    return sentence[capital.start() :] if capital else ""


def _statement_in(sentence: str) -> CuedSentence:
    """The part of a sentence that could be kept, which may be nothing."""
    text = impersonal(unframed(sentence))
    reading = read(text)
    is_trimmed = len(text) < len(sentence)
    cues = CUES.names_in(tokenize(sentence)) if is_trimmed else reading.cues
    is_mixed = reading.has("question", "command") or bool(reading.faults)
    if not reading.has("hedge") and (
        dangles(reading) or (is_mixed and reading.weight < WORTH_KEEPING)
    ):
        reading = _best_part(reading) or reading
    return replace(reading, cues=reading.cues | (_FRAME_CUES & cues))


def _best_part(sentence: CuedSentence) -> CuedSentence | None:
    """The clauses that are worth keeping, of a sentence that as a whole is not."""
    is_worthy = sentence.weight >= WORTH_KEEPING
    for part in map(read, asides(sentence.text)):
        is_head = sentence.text.startswith(part.text[:-1])
        # Of a good sentence, only a lead that says little, such as "that's stale", may go.
        if is_worthy and (is_head or _says_much(read(sentence.text[: -len(part.text)]))):
            continue
        is_whole = part.has("generic", "habitual", "firm", "prohibits") and not part.faults
        if is_whole and part.weight >= WORTH_KEEPING and (is_head or not dangles(part)):
            return replace(part, cut_from=sentence)
    return None


def _says_much(lead: CuedSentence) -> bool:
    return not lead.is_plain or lead.has("specific", "substantial")


def _without_harness_notes(text: str) -> str:
    kept, position = [], 0
    while tag := _HARNESS_TAG.search(text, position):
        kept.append(text[position : tag.start()])
        closing = f"</{tag[1]}>"
        end = text.find(closing, tag.end())
        position = len(text) if end < 0 else end + len(closing)
    return "\n".join([*kept, text[position:]])
