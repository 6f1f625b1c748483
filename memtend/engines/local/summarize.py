"""The `local` engine's summaries: the sentences that last, trimmed to stand alone."""

from collections import Counter
from collections.abc import Sequence

from memtend.engines.local.selection.choosing import points_in
from memtend.engines.local.selection.scoring import scored
from memtend.engines.local.selection.trimming import facts_in
from memtend.engines.local.selection.turns import turns_of
from memtend.engines.local.selection.wording import lines_of
from memtend.schemas.conversation import Conversation
from memtend.schemas.policy import Learning, Privacy
from memtend.schemas.summary import SummaryLine
from memtend.text.search_terms import terms

# A summary is under half of what was said, unless it is short anyway.
_SHARE = 0.497
_MIN_ROOM_CHARS = 800
# How much a line's likelihood of lasting counts, beside how much it tells.
_WEIGHT_POWER = 0.4


def summarize(
    conversations: Sequence[Conversation], privacy: Privacy, learning: Learning
) -> list[list[SummaryLine]]:
    """Each conversation's lines, in the order in which they were said."""
    chats = scored([list(turns_of(each, learning.trusted_roles)) for each in conversations])
    points = [points_in(turns, privacy) for turns in chats]
    facts = facts_in([point.sentences[0] for each in points for point in each], privacy)
    return [
        _within_room(
            [line for p in found for line in lines_of(p, facts[p.sentences[0]], privacy)], said
        )
        for said, found in zip(conversations, points, strict=True)
    ]


def _within_room(lines: Sequence[SummaryLine], conversation: Conversation) -> list[SummaryLine]:
    room = max(_MIN_ROOM_CHARS, _SHARE * sum(len(m.content) for m in conversation.messages))
    # Of one day's repeats the last counts, as it is the final word.
    last = {(line.text, line.said_at and line.said_at.date()): at for at, line in enumerate(lines)}
    kept, worth = [], _worth_of(lines)
    for at in sorted(last.values(), key=lambda at: -worth[at]):
        if len(lines[at].text) <= room:
            kept.append(at)
            room -= len(lines[at].text)
    return [lines[at] for at in sorted(kept)]


def _worth_of(lines: Sequence[SummaryLine]) -> list[float]:
    """For its length, a line is worth the words that the others do not have."""
    words = [set(terms(line.text)) for line in lines]
    holders = Counter(word for each in words for word in each)
    return [
        line.weight**_WEIGHT_POWER * sum(1 / holders[word] for word in own) / len(line.text)
        for line, own in zip(lines, words, strict=True)
    ]
