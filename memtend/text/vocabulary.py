"""What memtend knows of English words, from the lists in `words/`."""

from collections.abc import Iterator
from functools import lru_cache
from importlib.resources import files

import Stemmer

# An employer does not mean an employee, nor a manager a management.
_PERSON_ENDINGS = ("er", "or", "ee", "ist")
_DENYING_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "de", "anti")


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The form that a lower-case word shares with its inflections."""
    word = IRREGULAR.get(word, word)
    if word in _UNSTEMMED or not (word.isascii() and word.isalpha()):
        return word
    # A stemmer may not be shared between threads, and costs little to make.
    root: str = Stemmer.Stemmer("english", 0).stemWord(word)
    singular = word.removesuffix("s")
    if singular.endswith(_PERSON_ENDINGS) and root != singular:
        return singular
    return root


def are_opposites(a: str, b: str) -> bool:
    """Whether one stem denies the other."""
    if (a, b) in _OPPOSITES:
        return True
    short, long = sorted((a, b), key=len)
    if long == f"{short}less":
        return True
    if not long.startswith(_DENYING_PREFIXES):
        return False
    # On short stems most of these prefixes are chance: import and port, design and sign.
    prefixes = _DENYING_PREFIXES if len(short) > 5 else ("un", "non", "dis")
    # The stemmer keeps the "e" of "safe" and drops that of "unsafe".
    forms = (short, short.removesuffix("e"))
    return len(short) > 3 and any(long == prefix + form for prefix in prefixes for form in forms)


def _lines(name: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    text = (files(__package__) / "words" / f"{name}.txt").read_text(encoding="utf-8")
    for line in text.splitlines():
        if line and not line.startswith("#"):
            head, rest = line.split(separator)
            yield head, rest.split(", ")


def _stems(phrase: str) -> tuple[str, ...]:
    return tuple(map(stem, phrase.split()))


_UNSTEMMED = frozenset(word for _, words in _lines("unstemmed", ": ") for word in words)
IRREGULAR = {form: verb for verb, forms in _lines("irregular", ": ") for form in forms}
FOREIGN = frozenset(word for _, words in _lines("foreign", ": ") for word in words)
TRANSLATIONS = {
    word: _stems(english) for english, words in _lines("translations", ": ") for word in words
}
SYNONYMS = {
    _stems(variant): _stems(canonical)
    for canonical, variants in _lines("synonyms", ": ")
    for variant in variants
}
ROLES = {role: frozenset(map(stem, words)) for role, words in _lines("roles", ": ")}
CLASSES = {name: frozenset(map(stem, words)) for name, words in _lines("alternatives", ": ")}
_OPPOSITES = frozenset(
    pair
    for left, right in _lines("opposites", " / ")
    for one in map(stem, left.split(", "))
    for other in map(stem, right)
    for pair in ((one, other), (other, one))
)
KNOWN = frozenset(
    {word for variant, canonical in SYNONYMS.items() for word in variant + canonical}
    | {word for words in ROLES.values() for word in words}
    | {word for pair in _OPPOSITES for word in pair}
    | set(IRREGULAR.values())
)
FUNCTION_WORDS = frozenset(word for _, words in _lines("function", ": ") for word in words)
TIME_BOUND = tuple(phrase for _, phrases in _lines("time_bound", ": ") for phrase in phrases)
