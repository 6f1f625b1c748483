"""What the local engine learns about a person: facts, events, preferences and standing requests."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memtend.engines.local.dates import resolve_dates
from memtend.engines.local.particulars import particulars
from memtend.engines.local.sentences import split_sentences, tidy
from memtend.schemas.conversation import Conversation
from memtend.schemas.memory import Scope
from memtend.schemas.policy import Learning
from memtend.schemas.summary import Candidate, SummaryLine

SHARE = 0.46
SURE = 99
FLOOR = 1.0
JOIN = 300

_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Mm]e|[Ww]e|[Oo]ur|us|myself)\b|我")
_SECOND_PERSON = re.compile(r"\b(?:you|your|yours|yourself)\b", re.I)


@dataclass(frozen=True)
class _Sentence:
    turn: int
    place: int
    text: str
    score: float


def summarize(conversation: Conversation, learning: Learning) -> list[SummaryLine]:
    messages = conversation.messages
    names = frozenset(w for m in messages if m.name for w in m.name.lower().split())
    found = []
    for turn, message in enumerate(messages):
        if message.role in learning.trusted_roles:
            for place, raw in enumerate(split_sentences(message.content)):
                text = resolve_dates(tidy(raw), message.timestamp)
                if not text or text.endswith(("?", "？")) or len(text) > 400:
                    continue
                score = sum(particulars(text, names).values()) / (len(text) + 20) ** 0.5 * 4
                score *= 1 if _FIRST_PERSON.search(text) else 0.6
                score *= 0.5 if _SECOND_PERSON.search(text) else 1
                if score > 0.4:
                    found.append(_Sentence(turn, place, text, score))
    room = max(600, SHARE * sum(len(m.content) for m in messages))
    kept = []
    for s in sorted(found, key=lambda s: -s.score):
        room -= len(s.text) + 7
        if room < 0:
            break
        kept.append(s)
    return [
        SummaryLine(
            text=f"{messages[s.turn].name or 'User'}: {s.text}",
            message_ids=(messages[s.turn].id,),
            role=messages[s.turn].role,
            weight=s.score / (1 + s.score),
            said_at=messages[s.turn].timestamp,
        )
        for s in sorted(kept, key=lambda s: (s.turn, s.place))
    ]


def curate(lines: Sequence[SummaryLine]) -> list[Candidate]:
    return [
        Candidate(text=line.text, message_ids=line.message_ids, scope=Scope.USER)
        for line in sorted(lines, key=lambda line: -line.weight)
    ]
