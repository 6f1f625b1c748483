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
    NUMBER,
    SENTENCE_START,
    WORD_CLASSES,
    tokenize,
)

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
    "rule": 0.2,
    "layout": 0.2,
    "hazard": 0.15,
    "habit": 0.15,
    "reason": 0.15,
    "contrast": 0.15,
    "place": 0.15,
    "contract": 0.15,
    "generic": 0.1,
    "specific": 0.1,
}
_DEBITS = {
    "one_off": 0.4,
    "hedge": 0.45,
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
}
# A story is worth its lesson, and an order is worth keeping when it is a standing one.
_EXCUSES = {
    "event": {"cause", "remedy", "decision", "hazard"},
    "personal": {"preference", "cause", "remedy"},
    "command": {"firm", "preference", "flag"},
    "ongoing": {"decision", "cause"},
    "removed": {"decision", "reason"},
    "snapshot": {"cause", "decision"},
    "fragment": {"firm", "rule"},
}
# Cues overlap, so each further one counts for less than the last.
_DIMINISHING = 0.75
_MIN_TOPIC_WORDS = 2

_MARKS = frozenset((SENTENCE_START, CLAUSE_START, CLAUSE_END))
_FUNCTION, _AUXILIARY = WORD_CLASSES["function"], WORD_CLASSES["auxiliary"]
_VERB, _PAST, _DETERMINER = WORD_CLASSES["verb"], WORD_CLASSES["past"], WORD_CLASSES["determiner"]
_PEOPLE = frozenset(("i", "me", "my", "mine", "he", "she", "him", "his", "her"))
_SUBJECTS = frozenset(("i", "we", "you", "it", "they", "he", "she", "there", "that", "this"))
_BEFORE_COMMAND = frozenset(("please", "just", "now", "then", "first", "always", "never", "only"))
_PRESENT = _AUXILIARY - _PAST
# A number, an identifier, a path, an acronym or a name inside the sentence.
_SPECIFIC = re.compile(r"[\d`_/]|[a-z][A-Z]|\w\.\w\w|[A-Z]{2}|[a-z,] [A-Z][a-z]")


@dataclass(frozen=True, slots=True)
class Reading:
    """A sentence, with the cues that it raises and the words that say what it is about."""

    text: str
    words: tuple[str, ...]
    topic: frozenset[str]
    cues: frozenset[str]

    def has(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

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


def read(sentence: str) -> Reading:
    tokens = tokenize(sentence)
    words = tuple(token for token in tokens if token not in _MARKS)
    content = [word for word in words if word not in _FUNCTION]
    cues = CUES.names_in(tokens)
    if words:
        cues.add(_form(sentence, words))
    if not _PEOPLE.isdisjoint(words):
        cues.add("personal")
    if _SPECIFIC.search(sentence):
        cues.add("specific")
    if len(content) < 3:
        cues.add("thin")
    return Reading(
        sentence, words, frozenset(word.removesuffix("s") for word in content), frozenset(cues)
    )


def _form(sentence: str, words: tuple[str, ...]) -> str:
    """The mood of a sentence or, for a statement, the tense of its first finite verb."""
    if _is_question(sentence, words):
        return "question"
    if _is_command(words):
        return "command"
    for position, (before, word) in enumerate(pairwise(words), start=1):
        after = words[position + 1] if position + 1 < len(words) else ""
        if word in ("am", "is", "are") and after.endswith("ing") and after not in _FUNCTION:
            return "ongoing"
        if word in ("has", "have") and (after in ("been", "just") or _is_past(after)):
            return "event"
        if word in _PRESENT:
            return "generic"
        if before in _DETERMINER or before in ("to", NUMBER):
            continue
        if _is_past(word) and (word in _PAST or before in _SUBJECTS or _PRESENT.isdisjoint(words)):
            return "event"
        plural_subject = before in ("we", "they", "you") or before.endswith("s")
        if after and word not in _FUNCTION and (word.endswith("s") or plural_subject):
            is_verb = word.removesuffix("s") in _VERB or before in _SUBJECTS
            if is_verb or (_AUXILIARY.isdisjoint(words) and not _is_past(after)):
                return "generic"
        if word in _VERB and plural_subject:
            return "generic"
    return "fragment"


def _is_past(word: str) -> bool:
    return word in _PAST or (word.endswith("ed") and not word.endswith("eed") and "-" not in word)


def _is_question(sentence: str, words: tuple[str, ...]) -> bool:
    first, second = (*words, "")[:2]
    if sentence.rstrip("\"'”’).!").endswith(("?", "？")) or first in WORD_CLASSES["asking"]:
        return words[:2] not in (("what", "worked"), ("what", "works"), ("which", "means"))
    if first in ("do", "have"):
        return second in ("i", "we", "you", "they")
    return first in _AUXILIARY and (second in _SUBJECTS or second in _DETERMINER)


def _is_command(words: tuple[str, ...]) -> bool:
    first, *rest = words[:4]
    if first in _BEFORE_COMMAND and rest:
        return first == "please" or rest[0] in _VERB
    if first not in _VERB:
        return False
    # Many verbs are nouns too: "refund requests go to billing" gives no order.
    if not rest or rest[0] in _FUNCTION:
        return not rest or rest[0] not in _AUXILIARY
    verb_follows = rest[0].endswith("s") and not _VERB.isdisjoint(rest[1:2])
    return not verb_follows and _AUXILIARY.isdisjoint(rest)
