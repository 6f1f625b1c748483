"""Which lines get a place in a summary, and which of those are told as one."""

from collections import Counter
from collections.abc import Sequence

from memtend.engines.local.selection.wording import Wording
from memtend.schemas.conversation import Conversation
from memtend.schemas.summary import SummaryLine
from memtend.text.search_terms import terms

# A summary is under half of what was said, unless it is short anyway.
_SHARE = 0.499
_MIN_ROOM_CHARS = 800
# How much a line's likelihood of lasting counts, beside how much it tells.
_WEIGHT_POWER = 0.4
_MAX_STORY_CHARS = 220


def within_room(lines: Sequence[Wording], conversation: Conversation) -> list[SummaryLine]:
    alone, sequels = [line.alone for line in lines], _sequels(lines)
    room = max(_MIN_ROOM_CHARS, _SHARE * sum(len(m.content) for m in conversation.messages))
    # Of one day's repeats the last counts, as it is the final word.
    last = {(line.text, line.said_at and line.said_at.date()): at for at, line in enumerate(alone)}
    kept, worth = set[int](), _worth_of(alone)
    saved = {at: len(alone[at].text) - len(f" {sequel}") for at, sequel in sequels.items()}
    for at in sorted(last.values(), key=lambda at: -worth[at]):
        chars = len(alone[at].text)
        chars -= saved.get(at, 0) * (at - 1 in kept) + saved.get(at + 1, 0) * (at + 1 in kept)
        if chars <= room:
            kept.add(at)
            room -= chars

    told: list[SummaryLine] = []
    for at in sorted(kept):
        is_sequel = at in sequels and at - 1 in kept
        told.append(_joined(told.pop(), alone[at], sequels[at]) if is_sequel else alone[at])
    return told


def _sequels(lines: Sequence[Wording]) -> dict[int, str]:
    """By its place, each line that may be added to the one before. A story has one day at most."""
    sequels, story = {}, None
    for at, (line, sequel) in enumerate(lines):
        if (
            story
            and sequel
            and story.message_ids == line.message_ids
            and len(story.text) + len(sequel) <= _MAX_STORY_CHARS
            and not (story.happened_on and line.happened_on)
        ):
            sequels[at], story = sequel, _joined(story, line, sequel)
        else:
            story = line
    return sequels


def _joined(story: SummaryLine, line: SummaryLine, sequel: str) -> SummaryLine:
    return story.but(
        text=f"{story.text} {sequel}",
        weight=max(story.weight, line.weight),
        happened_on=story.happened_on or line.happened_on,
    )


def _worth_of(lines: Sequence[SummaryLine]) -> list[float]:
    """For its length, a line is worth the words that the others do not have."""
    words = [set(terms(line.text)) for line in lines]
    holders = Counter(word for each in words for word in each)
    return [
        line.weight**_WEIGHT_POWER * sum(1 / holders[word] for word in own) / len(line.text)
        for line, own in zip(lines, words, strict=True)
    ]
