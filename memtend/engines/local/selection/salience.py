"""How much a sentence is worth to a later agent, judged by its wording alone.

A lasting statement is generic: in the present tense, about things and not about the speaker, and
tied to no moment. Cue words add to that, but a plain fact needs none.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from memtend.engines.local.lexicon import (
    CLAUSE_END,
    CLAUSE_START,
    CUES,
    SENTENCE_START,
    WORD_CLASSES,
    tokenize,
)
from memtend.engines.local.selection.grammar import form_of, is_past

# Weights run from 0 to 1. They were set by judgement on model-written conversations.
WORTH_KEEPING = 0.5
_BASE = 0.35
_CREDITS = {
    "flag": 0.3,
    "firm": 0.3,
    "preference": 0.3,
    "decision": 0.3,
    "cause": 0.3,
    "remedy": 0.25,
    "standing": 0.25,
    "prohibits": 0.2,
    "rule": 0.2,
    "layout": 0.2,
    "hazard": 0.15,
    "habit": 0.15,
    "reason": 0.15,
    "contrast": 0.15,
    "place": 0.15,
    "contract": 0.15,
    "habitual": 0.15,
    "generic": 0.1,
    "practice": 0.1,
    "specific": 0.08,
    "substantial": 0.06,
}
_DEBITS = {
    "one_off": 0.4,
    "hedge": 0.55,
    "own_case": 0.45,
    "snapshot": 0.35,
    "chatter": 0.3,
    "removed": 0.3,
    "personal": 0.3,
    "pointing": 0.25,
    "structure": 0.25,
    "event": 0.25,
    "ongoing": 0.25,
    "command": 0.25,
    "thin": 0.2,
    "fragment": 0.15,
    "passing": 0.15,
    "trouble": 0.15,
    "record": 0.15,
}
# These come of a sentence's grammar, where the other credits come of what it says.
_FORMS = frozenset(("habitual", "generic", "practice", "specific", "substantial"))
# What excuses a fault: a story is worth its lesson, and an order is kept if it is a standing one.
_EXCUSES = {
    "event": {"cause", "remedy", "decision", "hazard"},
    "personal": {"preference", "cause", "remedy"},
    "command": {"firm", "preference", "flag", "standing", "prohibits"},
    "ongoing": {"decision", "cause"},
    "removed": {"decision", "reason"},
    "snapshot": {"cause", "decision"},
    "fragment": {"firm"},
    "thin": {"firm", "preference", "prohibits"},
    "chatter": {"informs"},
    "pointing": {"informs"},
    "one_off": {"preference", "decision"},
    "structure": {"reason", "rule", "firm"},
    "passing": {"firm", "decision", "cause", "remedy", "reason", "flag"},
    "trouble": _CREDITS.keys() - _FORMS - {"habit", "contrast", "contract"},
    "record": {"firm", "cause", "remedy", "decision"},
}
# Cues overlap, so each further one counts for less than the last.
_DIMINISHING = 0.75
_MIN_TOPIC_WORDS = 2
_THIN_WORDS = 3
_SUBSTANTIAL_WORDS = 7

_MARKS = frozenset((SENTENCE_START, CLAUSE_START, CLAUSE_END))
_PEOPLE = frozenset(("i", "me", "my", "mine", "he", "she", "him", "his", "her"))
# As in "restarting the router fixed the drops".
_CURES = frozenset(("fixed", "fixes", "solved", "solves", "resolved", "cleared", "clears", "cured"))
# A number, an identifier, a path, an acronym or a name inside the sentence.
_SPECIFIC = re.compile(r"[\d`_/]|[a-z][A-Z]|\w\.\w\w|[A-Z]{2}|[a-z,] [A-Z][a-z]")

# The number of one order, ticket or booking.
_RECORD = re.compile(r"\b(?=[A-Z]*\d)(?=\d*[A-Z])[A-Z\d]{6,}\b|\d{7}|#\d|\bIDs? (?:is|are)\b")


@dataclass(frozen=True, slots=True)
class CuedSentence:
    """A sentence, with the cues that it raises and the words that say what it is about."""

    text: str
    words: tuple[str, ...]
    topic: frozenset[str]
    cues: frozenset[str]
    # The whole sentence, if this is only the best part of it.
    cut_from: "CuedSentence | None" = None

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @property
    def is_negative(self) -> bool:
        return "not" in self.words or "never" in self.words

    @property
    def is_plain(self) -> bool:
        """Whether only its grammar speaks for it."""
        return self.cues & _CREDITS.keys() <= _FORMS

    @property
    def is_general(self) -> bool:
        """Whether it says how things are, with no sign of a passing remark."""
        return self.has("generic", "habitual") and not self.faults and self.weight > 0

    @property
    def reports_work(self) -> bool:
        """As in "moved it to ten", "switching to grams" and "I added a hash"."""
        words = [word.removeprefix("re-") for word in (self.cut_from or self).words]
        deeds = (verb for who, verb in pairwise(words) if who == "i")
        if any(is_past(verb) or verb in ("have", "will") for verb in deeds):
            return True
        return any(is_past(first) or first.endswith("ing") for first in words[:1])

    @property
    def faults(self) -> set[str]:
        """The signs of a passing remark that nothing else in the sentence excuses."""
        return {cue for cue in self.cues & _DEBITS.keys() if not self.has(*_EXCUSES.get(cue, ()))}

    @property
    def weight(self) -> float:
        if "question" in self.cues or len(self.topic) < _MIN_TOPIC_WORDS:
            return 0.0
        credits = sorted((_CREDITS[cue] for cue in self.cues & _CREDITS.keys()), reverse=True)
        credit = sum(value * _DIMINISHING**rank for rank, value in enumerate(credits))
        debit = sum(sorted(_DEBITS[fault] for fault in self.faults))
        return round(min(1.0, max(0.0, _BASE + credit - debit)), 2)


def read(sentence: str) -> CuedSentence:
    tokens = tokenize(sentence)
    words = tuple(token for token in tokens if token not in _MARKS)
    content = [word for word in words if word not in WORD_CLASSES["function"]]
    cues = CUES.names_in(tokens)
    cues |= _cues_of_shape(sentence, words)
    # "I want you to always..." asks for more than one task.
    if "one_off" in cues and ("standing" in cues or "always" in words):
        cues.add("preference")
    if len(content) < _THIN_WORDS:
        cues.add("thin")
    elif len(content) >= _SUBSTANTIAL_WORDS:
        cues.add("substantial")
        # A long statement of how things go is not undone by one friendly word.
        if "you" not in words and "passing" not in cues and cues & {"habitual", "firm", "cause"}:
            cues.add("informs")
    return CuedSentence(
        sentence, words, frozenset(word.removesuffix("s") for word in content), frozenset(cues)
    )


def _cues_of_shape(sentence: str, words: tuple[str, ...]) -> set[str]:
    """The cues that no list of phrases can give."""
    if not words:
        return set()
    first, second = (*words, "")[:2]
    signs = {
        form_of(sentence, words): True,
        "prohibits": first == "stop" and second.endswith("ing"),
        "remedy": first.endswith("ing") and not _CURES.isdisjoint(words),
        "personal": not _PEOPLE.isdisjoint(words),
        "specific": _SPECIFIC.search(sentence),
        "record": _RECORD.search(sentence),
    }
    return {cue for cue, sign in signs.items() if sign}
