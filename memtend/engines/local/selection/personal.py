"""What the local engine learns about a person: facts, events, tastes and standing requests.

A memory is the person's own words after their name, so nothing is put into their mouth.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from memtend.engines.local.lexicon import TECHNOLOGIES, tokenize
from memtend.engines.local.selection.references import dangles, refers_back
from memtend.engines.local.selection.remarks import (
    Remark,
    is_standing_request,
    remark_in,
    states_taste,
)
from memtend.engines.local.selection.salience import read
from memtend.engines.local.selection.turns import TurnReader, turns_of
from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.memory import MAX_MEMORY_CHARS, Kind, Scope
from memtend.schemas.policy import Learning
from memtend.schemas.summary import Candidate, SummaryLine

# A summary is under half of what was said, unless it is short anyway.
_SHARE = 0.49
_MIN_ROOM_CHARS = 800
_MAX_PASSAGE_CHARS = 300
_MAX_QUESTION_CHARS = 80
_MAX_NAME_CHARS = 60
_MIN_NICKNAME_CHARS = 3
# Between people, a remark about something else is worth keeping with this much in it.
_MIN_PARTICULARS = 2


@dataclass(frozen=True, slots=True)
class _Point:
    """A remark that may be kept, and how it ties to what came before it."""

    remark: Remark
    # The question about the speaker that their message replies to.
    question: Remark | None
    # Whether it carries on from the point before, and whether it means nothing without it.
    continues: bool
    leans: bool


def summarize(conversation: Conversation, learning: Learning) -> list[SummaryLine]:
    """The most telling things that trusted roles said, in the order in which they said them."""
    points = list(_points(conversation, learning))
    mentions = Counter(word for point in points for word in point.remark.particulars)
    worths = [_worth(point, mentions) for point in points]
    said = sum(len(message.content) for message in conversation.messages)
    chosen = _chosen(points, worths, room=max(_MIN_ROOM_CHARS, _SHARE * said))
    lines: dict[str, SummaryLine] = {}
    for passage in _passages(points, chosen):
        line = _line([points[at] for at in passage], max(worths[at] for at in passage))
        if len(line.text) <= MAX_MEMORY_CHARS:
            lines.setdefault(line.text, line)
    return list(lines.values())


def curate(lines: Sequence[SummaryLine]) -> list[Candidate]:
    """The candidate memories of a summary, best first."""
    return [
        Candidate(
            text=line.text,
            message_ids=line.message_ids,
            kind=_kind(line.text.partition(": ")[2]),
            scope=Scope.USER,
            tech=tuple(sorted(TECHNOLOGIES.names_in(tokenize(line.text)))),
        )
        for line in sorted(lines, key=lambda line: -line.weight)
    ]


def _points(conversation: Conversation, learning: Learning) -> Iterator[_Point]:
    at_work = any(message.role is Role.ASSISTANT for message in conversation.messages)
    question = None
    for remarks in _remarks(conversation, learning):
        if remarks[0].message.role in learning.trusted_roles:
            if question and _speaker(question.message) == _speaker(remarks[0].message):
                question = None
            yield from _points_in(remarks, question, at_work=at_work)
        question = next((each for each in reversed(remarks) if each.asks_about_listener), None)


def _remarks(conversation: Conversation, learning: Learning) -> list[list[Remark]]:
    """The remarks of each message, without those that their speaker took back."""
    names = frozenset(
        name[:length]
        for speaker in {_speaker(each) for each in conversation.messages if each.name}
        for name in speaker.lower().split()
        for length in range(min(_MIN_NICKNAME_CHARS, len(name)), len(name) + 1)
    )
    turns = turns_of(conversation, learning.trusted_roles)
    heard = TurnReader(turns)
    messages: list[list[Remark]] = []
    last: dict[str, list[Remark]] = {}
    for index, turn in enumerate(turns):
        is_trusted = turn.role in learning.trusted_roles
        for _, sentences in groupby(heard[index], lambda said: said.message.id):
            messages.append(remarks := [])
            # Of an untrusted message only the closing question can matter.
            for said in sentences if is_trusted else list(sentences)[-2:]:
                speaker = _speaker(said.message)
                if said.reading.has("retracts") and last.get(speaker):
                    last.pop(speaker).pop()
                if (remark := remark_in(said, names)).text:
                    remarks.append(remark)
                    last[speaker] = remarks
    return [remarks for remarks in messages if remarks]


def _points_in(
    remarks: Sequence[Remark], question: Remark | None, *, at_work: bool
) -> Iterator[_Point]:
    follows = False
    for remark in remarks:
        leans = dangles(remark.reading)
        is_kept = _tells(remark, prompted=bool(question) or (follows and leans), at_work=at_work)
        if is_kept:
            # A story is told in one piece. A standing fact is kept apart, since it may change.
            is_standing = remark.is_about_speaker and not remark.reading.has("event", "ongoing")
            is_apart = is_standing or (at_work and remark.is_lasting)
            is_tied = leans or refers_back(remark.reading) or not is_apart
            yield _Point(remark, question, follows and is_tied, follows and leans)
            question = None
        follows = is_kept


def _tells(remark: Remark, *, prompted: bool, at_work: bool) -> bool:
    """`at_work` is true beside an assistant, where most of what is said is the task in hand."""
    substance = sum(remark.particulars.values())
    if remark.is_question or remark.is_unreal or not substance:
        return False
    if remark.reading.has("retracts") and substance < _MIN_PARTICULARS:
        return False
    if at_work and remark.reading.has("quotes"):
        return False
    if at_work and remark.is_lasting:
        return True
    if at_work and (remark.is_errand or remark.reading.has("pointing")):
        return False
    if remark.is_about_speaker or prompted:
        return substance >= 1 or (substance > 0.5 and states_taste(remark.text))
    return not at_work and substance >= _MIN_PARTICULARS


def _worth(point: _Point, mentions: Counter[str]) -> float:
    """How much is new in a remark for its length, and how surely it is about its speaker."""
    remark = point.remark
    news = sum(weight / math.sqrt(mentions[word]) for word, weight in remark.particulars.items())
    factors = (
        (not remark.is_about_speaker, 0.8),
        (remark.is_about_listener, 0.5),
        (remark.reading.has("command") and not remark.is_lasting, 0.7),
        (remark.reading.has("event") or states_taste(remark.text), 1.25),
        (point.question is not None, 1.5),
    )
    return news / math.sqrt(len(remark.text)) * math.prod(by for holds, by in factors if holds)


def _chosen(points: Sequence[_Point], worths: Sequence[float], room: float) -> set[int]:
    chosen: set[int] = set()
    for best in sorted(range(len(points)), key=lambda at: -worths[at]):
        for at in (best - 1, best) if points[best].leans else (best,):
            if at in chosen:
                continue
            point = points[at]
            joins = point.continues and at - 1 in chosen
            room -= len(point.remark.text) + (1 if joins else len(_lead_in(point)))
            if at + 1 in chosen and points[at + 1].continues:
                room += len(_lead_in(points[at + 1])) - 1
            if room < 0:
                return chosen
            chosen.add(at)
    return chosen


def _passages(points: Sequence[_Point], chosen: set[int]) -> list[list[int]]:
    passages: list[list[int]] = []
    chars = 0
    for at in sorted(chosen):
        chars += (own := len(points[at].remark.text))
        if points[at].continues and at - 1 in chosen and chars <= _MAX_PASSAGE_CHARS:
            passages[-1].append(at)
        else:
            passages.append([at])
            chars = own
    return passages


def _line(passage: Sequence[_Point], worth: float) -> SummaryLine:
    message = passage[0].remark.message
    return SummaryLine(
        text=_lead_in(passage[0]) + " ".join(point.remark.text for point in passage),
        message_ids=(message.id,),
        role=message.role,
        weight=round(worth / (worth + 0.25), 3),
        said_at=message.timestamp,
    )


def _lead_in(point: _Point) -> str:
    """Who spoke and, if the answer cannot be read without it, what they were asked."""
    remark, question = point.remark, point.question
    is_bare = dangles(remark.reading) or remark.reading.has("fragment")
    is_apt = question and question.particulars and len(question.text) <= _MAX_QUESTION_CHARS
    if question and is_apt and is_bare and not remark.is_about_speaker:
        return f'{_speaker(remark.message)}, asked "{question.text}": '
    return f"{_speaker(remark.message)}: "


def _speaker(message: Message) -> str:
    return " ".join((message.name or "").split())[:_MAX_NAME_CHARS] or message.role.title()


def _kind(words: str) -> Kind:
    reading = read(words)
    if states_taste(words) or reading.has("preference"):
        return Kind.PREFERENCE
    return Kind.RULE if is_standing_request(reading) else Kind.FACT
