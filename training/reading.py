"""Reading the examples, whose format LABELS.md describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memtend.models.heads.sentences import Label, Sentence
from memtend.models.heads.values import Attribute
from memtend.models.transformer import Text
from memtend.schemas.risk import Risk
from memtend.text.sentences import split_sentences

HERE = Path(__file__).parent
CUT, OPEN, CLOSE = "|", "⟦", "⟧"
# Marks a sentence of which only this is known: whether it lasts.
ROUGHLY = "?"

_LABELLED = re.compile(r"\{([a-z]+)([~^!]*)\}\s*")
_VALUE = re.compile(rf"([^{OPEN}]*)(?:{OPEN}(\w+): ?(.*?){CLOSE})?")
_IN_TEXT = re.compile(rf"[{OPEN}{CLOSE}]|(?<= )\| | \|(?=\S)")


@dataclass(frozen=True)
class Example:
    """A sentence. One with no label is only context."""

    marked_text: str
    label: Label | None
    marks: str
    turn: int
    by_assistant: bool

    @property
    def text(self) -> str:
        return plain(self.marked_text)

    @property
    def sentence(self) -> Sentence:
        return Sentence(self.text, self.turn, "A" if self.by_assistant else "U", self.by_assistant)


@dataclass(frozen=True)
class ExampleChat:
    language: str
    at_work: bool
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class ExamplePair:
    language: str
    label: str
    earlier: str
    later: str


@dataclass(frozen=True)
class LeadIn:
    language: str
    label: str
    words: str


@dataclass(frozen=True)
class ExampleValues:
    language: str
    text: str
    # Each value's attribute, start and end.
    values: tuple[tuple[Attribute, int, int], ...]


@dataclass(frozen=True)
class Told:
    """A statement in a life. The numbers are places among that life's statements."""

    text: str
    in_profile: bool
    ends: tuple[int, ...]
    repeats: tuple[int, ...]


@dataclass(frozen=True)
class Asked:
    text: str
    about: tuple[int, ...]


@dataclass(frozen=True)
class Life:
    language: str
    told: tuple[Told, ...]
    questions: tuple[Asked, ...]
    requests_to_forget: tuple[Asked, ...]

    @property
    def is_a_team(self) -> bool:
        return not any(each.in_profile for each in self.told)

    def as_stored(self, told: Told) -> str:
        return told.text if self.is_a_team else f"User: {told.text}"

    def as_chats(self) -> Iterator[ExampleChat]:
        """Each statement and each request to forget, as the only thing said."""
        for label, marks, lines in (
            (Label.FACT, ROUGHLY, self.told),
            (Label.TAKES_BACK, "", self.requests_to_forget),
        ):
            for line in lines:
                if len(split_sentences(line.text)) == 1:
                    example = Example(line.text, label, marks, turn=0, by_assistant=False)
                    yield ExampleChat(self.language, self.is_a_team, (example,))


@dataclass(frozen=True)
class ExampleRisk:
    language: str
    risk: Risk | None
    text: str


@dataclass(frozen=True)
class ExampleErrand:
    language: str
    lasts: bool
    # A sentence, or a question and its answer.
    text: Text


def plain(marked_text: str) -> str:
    # Scripts that have no spaces get none from a cut.
    return re.sub(r"(?<=[，、；]) +", "", _IN_TEXT.sub("", marked_text))


def chats(path: Path) -> Iterator[ExampleChat]:
    for block in re.split(r"^(?=# )", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        heading, _, body = block.partition("\n")
        _, language, setting = heading.split()
        turns = re.split(r"^(?=[UA]:)", body, flags=re.MULTILINE)[1:]
        examples = (each for number, turn in enumerate(turns) for each in _examples(number, turn))
        yield ExampleChat(language, setting == "work", tuple(examples))


def pairs(path: Path) -> Iterator[ExamplePair]:
    return (ExamplePair(*fields) for fields in _rows(path))


def lead_ins(path: Path) -> Iterator[LeadIn]:
    for language, label, *each in _rows(path):
        yield from (LeadIn(language, label, words) for words in each)


def values(path: Path) -> Iterator[ExampleValues]:
    for language, marked in _rows(path):
        text, found = "", []
        for piece, attribute, words in _VALUE.findall(marked):
            text += piece
            if attribute:
                found.append((Attribute(attribute), len(text), len(text) + len(words)))
            text += words
        yield ExampleValues(language, text, tuple(found))


def questions(path: Path) -> Iterator[tuple[Attribute, str]]:
    for attribute, *each in _rows(path):
        yield from ((Attribute(attribute), question) for question in each)


def risks(path: Path) -> Iterator[ExampleRisk]:
    for language, label, text in _rows(path):
        yield ExampleRisk(language, None if label == "none" else Risk(label), text)


def errands(path: Path) -> Iterator[ExampleErrand]:
    for language, label, first, *answer in _rows(path):
        text = (first, answer[0]) if answer else first
        yield ExampleErrand(language, {"lasts": True, "passes": False}[label], text)


def _rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text("utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            yield [field.strip() for field in line.split(f" {CUT} ")]


def lives(path: Path) -> Iterator[Life]:
    for block in re.split(r"^# ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        language, *lines = block.strip().splitlines()
        rows = [line.partition(f" {CUT} ")[::2] for line in lines if line]
        yield Life(
            language,
            tuple(
                Told(text, "profile" in marks, _places("ends", marks), _places("repeats", marks))
                for marks, text in rows
                if marks[0].isdigit()
            ),
            *(
                tuple(Asked(text, _places(mark, marks)) for marks, text in rows if mark in marks)
                for mark in ("ask", "forget")
            ),
        )


def _places(mark: str, marks: str) -> tuple[int, ...]:
    found = re.search(rf"{mark}=([\d,]+)", marks)
    return tuple(int(number) - 1 for number in found[1].split(",")) if found else ()


def _examples(number: int, turn: str) -> Iterator[Example]:
    by_assistant = turn.startswith("A")
    unlabelled, *parts = _LABELLED.split(re.sub(r"\n\+ ?", " ", turn[2:]).strip())
    for text in split_sentences(unlabelled)[-1:]:
        yield Example(text, None, "", number, by_assistant)
    for label, marks, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        yield Example(text.strip(), Label(label), marks, number, by_assistant)
