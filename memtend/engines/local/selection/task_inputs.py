"""Telling the material of one request, which is spent once it is met, from a lasting fact."""

import re

from memtend.engines.local.selection.passages import SentenceGroup
from memtend.engines.local.selection.turns import TurnReader

# A request or an answer of this length is a piece of work, and no longer a line of talk.
_BRIEF_CHARS = 400
_ANSWER_CHARS = 200
_NEAR = 6
_ASKS = ("command", "question", "one_off")
# "We can sort the list" is the we of a textbook.
_OWN_WAYS = re.compile(
    r"\b(?:our|always|never|we(?! (?:can|could|will|would|need|want|are|have)\b))\b"
)
_JUDGING = frozenset(("too", "looks", "feels", "sounds", "wrong"))
_KNOW_HOW = (
    "reason",
    "cause",
    "remedy",
    "hazard",
    "prohibits",
    "place",
    "layout",
    "flag",
    "decision",
)


def is_material(passage: SentenceGroup, heard: TurnReader, index: int) -> bool:
    """Whether it sets out a commission: its givens, its pasted text or what the result must be."""
    words = " ".join(word for said in passage.sentences for word in said.reading.words)
    if _OWN_WAYS.search(words) or passage.has("standing", "preference"):
        return False
    # A lone quotation mark shows a sentence torn from someone else's text.
    if passage.text.count('"') % 2:
        return True
    request, answer = heard.text(index), heard.text(index + 1)
    is_brief, is_essay = len(request) >= _BRIEF_CHARS, len(answer) >= _ANSWER_CHARS
    # An agent with tools works on the speaker's own things, so their reasons will matter again.
    if heard.follows_tool(index + 1) and passage.has(*_KNOW_HOW):
        return False
    if is_brief and is_essay:
        return True
    asks = "?" in request or _says(heard, index, *_ASKS, "practice")
    return asks and (is_brief or is_essay) and not passage.has("flag", "decision")


def is_detail(passage: SentenceGroup, heard: TurnReader, index: int) -> bool:
    """Whether a plain statement gives a symptom, sets up a request or fills in a form."""
    if passage.subject or _says(heard, index, "trouble"):
        return True
    whole = passage.sentences[0].reading.cut_from
    if whole and whole.words[0] == "i":
        return True
    # What follows a word of thanks, and gets no answer, is small talk.
    echo = SentenceGroup(tuple(heard[index + 1][:_NEAR])).topic
    is_ours = _OWN_WAYS.search(passage.text.lower())
    is_ignored = index > 1 and echo and echo.isdisjoint(passage.topic)
    if is_ignored and not is_ours and _says(heard, index, "acknowledges"):
        return True
    if passage.has("habitual"):
        return False
    before = (said.reading for said in heard[index - 1][-_NEAR:])
    asked = [each for each in before if each.has("question", "command", "one_off")]
    is_passed_on = bool(asked) and heard.follows_tool(index + 1)
    is_answer = is_passed_on or any(each.topic & passage.topic for each in asked)
    return is_answer or _says(heard, index, *_ASKS)


def is_throwaway(passage: SentenceGroup, heard: TurnReader, index: int) -> bool:
    """Whether it is a parting shot, or a verdict on the work in hand: "the chart is too wide"."""
    words = passage.sentences[0].reading.words
    if passage.is_plain and words[0] == "the" and not _JUDGING.isdisjoint(words):
        return len(passage.sentences) == 1
    is_rule = passage.is_general or passage.has("firm", "standing", "preference", "prohibits")
    return not is_rule and _says(heard, index, "farewell")


def _says(heard: TurnReader, index: int, *cues: str) -> bool:
    """A request is made at the start of a message or at its end."""
    turn = heard[index]
    return any(said.reading.has(*cues) for said in (*turn[:_NEAR], *turn[-_NEAR:]))
