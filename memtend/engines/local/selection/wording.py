"""Writing a point down as lines that can be read alone. They are the speaker's own words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memtend.engines.local.selection.choosing import Point
from memtend.engines.local.selection.scoring import ASKS
from memtend.models.heads.sentences import ABOUT_THE_WORK, LASTING, Label
from memtend.schemas.conversation import PLACEHOLDER
from memtend.schemas.memory import MAX_MEMORY_CHARS, Kind
from memtend.schemas.policy import Privacy
from memtend.schemas.summary import SummaryLine
from memtend.text.dates import dated
from memtend.text.days import calendar_day_in
from memtend.text.sentences import tidy

_KINDS = {
    Label.PREFERENCE: Kind.PREFERENCE,
    Label.RULE: Kind.RULE,
    Label.DECISION: Kind.DECISION,
    Label.LESSON: Kind.LESSON,
}
_STANDING = (Kind.RULE, Kind.PREFERENCE)
# Low, since a person or more evidence must still admit a firm rule to the core.
_FIRM_FROM = 0.35
_MAY_BE_AN_EVENT = 0.3
_NAME = re.compile(r"\[PERSON_\d+\](?: \[PERSON_\d+\])*")
_BRACKETED_VALUE = re.compile(rf"\s?\([^()]{{0,80}}{PLACEHOLDER.pattern}[^()]{{0,80}}\)")


class Wording(NamedTuple):
    alone: SummaryLine
    # Its words without a lead-in, if they may be added to the line before.
    sequel: str | None


def lines_of(point: Point, facts: Sequence[str], privacy: Privacy) -> Iterator[Wording]:
    """`facts` are the parts of the point's first sentence. The rest goes with the last of them."""
    first, *rest = point.sentences
    message = first.turn.message
    among = LASTING if privacy is Privacy.PERSONAL else (*ABOUT_THE_WORK, Label.PREFERENCE)
    kind = _KINDS.get(first.scores.likeliest(among), Kind.FACT)
    is_firm = kind in _STANDING and first.scores.marks.is_firm >= _FIRM_FROM
    cited = [message, point.confirmation] if point.confirmation else [message]

    following = [tidy(said.text) for said in rest if _impersonal(said.text)]
    for place, fact in enumerate((*facts[:-1], " ".join([facts[-1], *following]))):
        # "Always compare with last month" does not mean the month in which it was said.
        words, day = (fact, None) if kind in _STANDING else dated(fact, message.timestamp)
        if not day and message.timestamp and first.scores.of(Label.EVENT) >= _MAY_BE_AN_EVENT:
            day = calendar_day_in(fact, message.timestamp.date())
        text = _impersonal(words) and _impersonal(_lead_in(point, privacy) + words)
        if 0 < len(text) <= MAX_MEMORY_CHARS:
            alone = SummaryLine(
                text=tidy(text),
                message_ids=tuple(each.id for each in cited),
                role=cited[-1].role,
                weight=round(point.weight, 3),
                said_at=message.timestamp,
                kind=kind,
                is_firm=is_firm,
                happened_on=day,
                forgets=point.forgets,
            )
            yield Wording(
                alone, tidy(_impersonal(words)) if point.continues and not place else None
            )


def _lead_in(point: Point, privacy: Privacy) -> str:
    """Who spoke, in a personal corpus, and what came before if the words need it."""
    parts = [point.sentences[0].turn.speaker] if privacy is Privacy.PERSONAL else []
    if point.context:
        before = tidy(point.context.text)
        is_asked = before.endswith(ASKS) and point.context.turn is not point.sentences[0].turn
        parts.append(f'{"asked" if is_asked else "after"} "{before}"')
    return f"{', '.join(parts)}: " if parts else ""


def _impersonal(text: str) -> str:
    """Empty if it is about a person or a value that redaction removed, which nobody can use."""
    text = _BRACKETED_VALUE.sub("", text)
    nameless = _NAME.sub("someone", text)
    return "" if _NAME.match(text) or PLACEHOLDER.search(nameless) else nameless
