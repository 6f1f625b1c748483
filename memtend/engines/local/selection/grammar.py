"""Telling a question from an order from a statement, with word lists in place of a parser."""

from typing import Literal

from memtend.engines.local.lexicon import NUMBER, WORD_CLASSES

Form = Literal[
    "question",
    "command",  # rename the column
    "practice",  # write dates in full
    "habitual",  # the bank rejects late files; amounts are stored in cents
    "generic",  # the limit is 40
    "ongoing",  # the import is running
    "event",  # the import failed
    "fragment",
]

_FUNCTION, _AUXILIARY = WORD_CLASSES["function"], WORD_CLASSES["auxiliary"]
_VERB, _PAST, _DETERMINER = WORD_CLASSES["verb"], WORD_CLASSES["past"], WORD_CLASSES["determiner"]
_PRESENT = _AUXILIARY - _PAST
_SUBJECTS = frozenset(("i", "we", "you", "it", "they", "he", "she", "there", "that", "this"))
_ADVERBS = frozenset(
    ("please", "just", "now", "then", "first", "always", "never", "only", "also", "here")
)
_OBJECTS = frozenset(("the", "a", "an", "my", "me", "these", "those", "them"))
_VERBS_OF_PRACTICE = frozenset(("use", "keep", "stick", "treat", "prefer"))


def form_of(sentence: str, words: tuple[str, ...]) -> Form:
    if _is_question(sentence, words):
        return "question"
    verb_at = next((at for at, word in enumerate(words) if word not in _ADVERBS), 0)
    order = words[verb_at:]
    if words[0] == "please" or _is_command(order):
        return "practice" if _is_general(order) else "command"
    return _tense([word for word in words if word not in _ADVERBS])


def is_verb(word: str) -> bool:
    """Whether a word is a known verb, bare or in the third person."""
    return word in _VERB or (word.endswith("s") and not _VERB.isdisjoint((word[:-1], word[:-2])))


def _tense(words: list[str]) -> Form:
    """The tense of the first finite verb."""
    if words and words[0] in _AUXILIARY - {"do"}:
        return "fragment"
    has_auxiliary = not _AUXILIARY.isdisjoint(words)
    for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False):
        if word in _PRESENT:
            return _tense_of_auxiliary(
                word, after, plural=_ends_in_s(before), bare=words[0] not in _FUNCTION
            )
        if before in _DETERMINER - _SUBJECTS or before in ("to", NUMBER):
            continue
        if is_past(word):
            if word in _PAST or before in _SUBJECTS or _PRESENT.isdisjoint(words):
                return "event"
        elif after and after not in _AUXILIARY and _may_be_verb(word, after):
            agrees = _ends_in_s(word) != (_ends_in_s(before) or before in ("we", "they", "you"))
            if agrees and (is_verb(word) or before in _SUBJECTS or not has_auxiliary):
                return "habitual"
    return "fragment"


def _tense_of_auxiliary(auxiliary: str, after: str, *, plural: bool, bare: bool) -> Form:
    if auxiliary in ("am", "is", "are") and after.endswith("ing") and after not in _FUNCTION:
        return "ongoing"
    if auxiliary in ("has", "have") and (after == "been" or is_past(after)):
        return "event"
    # A plural with no article names a kind: "invoices have a due date".
    is_habit = auxiliary in ("do", "does") or (plural and (bare or is_past(after)))
    return "habitual" if is_habit else "generic"


def _may_be_verb(word: str, after: str) -> bool:
    return word in ("get", "gets") or not (word in _FUNCTION or is_past(after))


def _ends_in_s(word: str) -> bool:
    """Whether it has the -s of a plural noun or a singular verb."""
    return word.endswith("s") and not word.endswith(("ss", "us", "ics")) and word not in _FUNCTION


def is_past(word: str) -> bool:
    return word in _PAST or (word.endswith("ed") and not word.endswith("eed") and "-" not in word)


def _is_question(sentence: str, words: tuple[str, ...]) -> bool:
    first, second = (*words, "")[:2]
    if sentence.rstrip("\"'”’).!").endswith(("?", "？")):
        return True
    if first in WORD_CLASSES["asking"]:
        return second not in ("worked", "works", "fixed", "means", "we")
    if first in ("do", "have"):
        return second in ("i", "we", "you", "they")
    return first in _AUXILIARY and (second in _SUBJECTS or second in _DETERMINER)


def _is_command(words: tuple[str, ...]) -> bool:
    first, *rest = words[:4]
    if first not in _VERB:
        # No list has every verb, but little else comes bare before an object.
        is_bare = first not in _FUNCTION and not first.endswith(("s", "ed", "ing", "ly"))
        return is_bare and first not in _PAST and not _OBJECTS.isdisjoint(rest[:1])
    if not rest or rest[0] in _FUNCTION - _ADVERBS:
        return not rest or rest[0] not in _AUXILIARY
    # Many verbs are nouns too: "refund requests go to billing" gives no order.
    verb_follows = rest[0].endswith("s") and any(map(is_verb, rest[1:2]))
    return not verb_follows and _AUXILIARY.isdisjoint(rest)


def _is_general(order: tuple[str, ...]) -> bool:
    """An order about a kind of thing ("round amounts") and not about one ("round the total")."""
    verb, *objects = order[:3]
    if not objects or objects[0] in _FUNCTION - {"all", "every", "each", "to"}:
        return False
    return verb in _VERBS_OF_PRACTICE or any(word.endswith("s") for word in objects)
