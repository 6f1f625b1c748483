"""Which language a text is in, by its small words."""

import re
from collections.abc import Set

from memtend.privacy.lexicon import LANGUAGES, cues

_CYRILLIC = re.compile("[а-я]{4}")
_NOT_ONLY_ENGLISH = frozenset(
    ["a", "an", "am", "as", "d", "do", "in", "m", "me", "no", "on", "s", "so", "t", "was"]
)
_NAME_WITH_PARTICLES = re.compile(r" (v[ao]n(?: de[nr]?)?|de la) [A-Z]")
_LETTERS = {"de": "äöüß", "es": "ñ¿¡", "pt": "ãõ", "fr": "êèàç"}


def language_of(text: str, vocabulary: Set[str], unusual: Set[str]) -> str | None:
    """None for English, and where nothing tells."""
    if text.isascii() and vocabulary.isdisjoint(cues("foreign grammar")):
        return None
    if _CYRILLIC.search(text):
        return "ru"
    if name := _NAME_WITH_PARTICLES.search(text):
        vocabulary = vocabulary - set(name[1].split())
    counts = {each: len(vocabulary & cues(f"grammar {each}")) for each in LANGUAGES}
    english = len((vocabulary & cues("grammar")) - _NOT_ONLY_ENGLISH)
    is_mostly_unknown = len(unusual) * 3 > len(vocabulary)
    if is_mostly_unknown:
        for each, letters in _LETTERS.items():
            counts[each] += any(letter in text for letter in letters)
    language = max(counts, key=counts.__getitem__)
    is_enough = counts[language] > 1 or is_mostly_unknown
    return language if counts[language] > english and is_enough else None
