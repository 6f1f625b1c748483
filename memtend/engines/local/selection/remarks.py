"""What a sentence says about its speaker, once the courtesies around it are gone."""

import re
from dataclasses import dataclass

from memtend.engines.local.selection.particulars import particulars
from memtend.engines.local.selection.salience import WORTH_KEEPING, CuedSentence, read
from memtend.engines.local.selection.sentences import tidy
from memtend.engines.local.selection.turns import Said
from memtend.schemas.conversation import Message
from memtend.text.dates import resolve_dates

_SPEAKER = re.compile(
    r"\b(?!(?-i:[A-Z]{2}))(?:i|my|me|mine|myself|we|our|us|yo|mi|mis|soy|tengo|vivo|je|j['’]\w+|mon|ma|mes|ich|meine?"
    r"|prefiero|eu|meu|minha|io|mio|mia|ik|mijn|я|меня|мне|мой|моя)\b|[我私僕俺]|저는|나는",
    re.IGNORECASE,
)
_LISTENER = re.compile(r"\b(?:you|your|yours|yourself|ya)\b|[你您]", re.IGNORECASE)
_TASTE = re.compile(
    r"\b(?:I|we)(?: \w+| do(?:n['’]t| not))? (?:love|like|enjoy|prefer|hate|dislike|adore)\b"
    r"|\b(?:favou?rites?|faves?|fan of|can['’]t stand)\b|喜欢|讨厌",
    re.IGNORECASE,
)
_ERRAND = re.compile(
    r"\b(?:help|give|show|tell|send|let|remind|write|find|get) (?:me|us)\b"
    r"|\b(?:I|we)(?:['’]d| would| just)? (?:need|want|like) (?:you|help|a hand|to know)\b"
    r"|\b(?:need|want|like) (?:an?|some)(?: \w+)? (?:poem|story|script|function|query|regex|e?mail"
    r"|letter|summary|list|table|draft|title|example|idea|recipe|suggestion|answer|advice|help)"
    r"|\bI(?:['’]m| am) (?:getting|seeing|trying to|wondering)\b|\bI have a question|[帮给]我",
    re.IGNORECASE,
)
_FORM_OF_ADDRESS = re.compile(r"\b(?i:call me|address me as|refer to me as) [A-Z]")
_UNREAL = re.compile(
    r"(?:let['’]s|let us|if (?:I|we) (?:were|was|had)|what if|suppose|imagine|hypothetically)\b",
    re.IGNORECASE,
)
_ABOUT_TASK = re.compile(r"\b(?:I|me|we|would you|you (?:want|need|mean))\b", re.I)
_QUESTION_AFTER = re.compile(
    r"(?:[,;:—–]|\s-)\s*(?:(?:so|but|and|I mean),? )?(?:can|could|would|will|do|does|did|is|are"
    r"|have|should|what|which|who|how|where|when|why|any|right|you know)\b[^,;—–]*\?[!?]*$",
    re.IGNORECASE,
)
_OPENING = re.compile(r"(?P<words>[^,;:—–]{1,50}?)(?:,\s|\s-\s|\s?[—–]\s?)")
_COURTESY = re.compile(
    r"\b(?:hey|hi|hello|thanks?|wow|congrats|awesome|great|cool|nice|amazing|sounds|agreed?"
    r"|totally|definitely|absolutely|exactly|sure|guess what|speaking of|note|oops|yay)\b",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?:,\s|\s-\s)(?P<words>[A-Z][a-z]+)(?=[.!]+$)")


@dataclass(frozen=True, slots=True)
class Remark:
    text: str
    message: Message
    reading: CuedSentence
    particulars: dict[str, float]

    @property
    def is_about_speaker(self) -> bool:
        return bool(_SPEAKER.search(self.text))

    @property
    def is_about_listener(self) -> bool:
        return bool(_LISTENER.search(self.text))

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("!").endswith(("?", "？"))

    @property
    def asks_about_listener(self) -> bool:
        """As "what do you cook?" does, and "which file would you like me to edit?" does not."""
        return self.is_question and self.is_about_listener and not _ABOUT_TASK.search(self.text)

    @property
    def is_unreal(self) -> bool:
        """Whether it supposes or urges something, which does not make it so."""
        return bool(_UNREAL.match(self.text))

    @property
    def is_errand(self) -> bool:
        """Whether it sets a task, which is over when the conversation is."""
        return not self.is_lasting and (
            self.reading.has("command", "question") or bool(_ERRAND.search(self.text))
        )

    @property
    def is_lasting(self) -> bool:
        """Whether it is a rule or a correction that would be worth keeping from anyone."""
        if _FORM_OF_ADDRESS.search(self.text) or is_standing_request(self.reading):
            return True
        return self.reading.weight >= WORTH_KEEPING


def states_taste(text: str) -> bool:
    return bool(_TASTE.search(text) or _FORM_OF_ADDRESS.search(text))


def is_standing_request(reading: CuedSentence) -> bool:
    is_firm = reading.words[:1] in (("always",), ("never",)) and reading.words[1:2] != ("mind",)
    if reading.has("command") and (is_firm or reading.weight >= WORTH_KEEPING):
        return True
    return reading.has("standing") and reading.has("command", "fragment")


def remark_in(said: Said, names: frozenset[str]) -> Remark:
    """`names` are the lowercase names of those in the conversation."""
    text = _without_courtesies(said.reading.text, names)
    reading = said.reading if text == said.reading.text else read(text)
    # In a standing request, "last month" moves with the day on which it is followed.
    if not is_standing_request(reading):
        text = resolve_dates(text, said.message.timestamp)
    elif not is_standing_request(read(text)):
        # The words that made it a standing request went with its introduction.
        text = f"From now on, {text[:1].lower()}{text[1:]}" if text[1:2].islower() else text
    return Remark(text, said.message, reading, particulars(text, names))


def _without_courtesies(text: str, names: frozenset[str]) -> str:
    while opening := _OPENING.match(text):
        words = opening["words"]
        is_courtesy = _COURTESY.search(words) or words.lower() in names
        if not is_courtesy or particulars(words, names) or "n't" in words or "not" in words:
            break
        text = tidy(text[opening.end() :])
    question = _QUESTION_AFTER.search(text)
    # People know about themselves. Of anything else, "..., right?" only asks.
    if question and _SPEAKER.search(statement := text[: question.start()]):
        text = text if read(statement).has("question") else tidy(statement)
    return _CLOSING.sub(lambda end: "" if end["words"].lower() in names else end[0], text)
