"""Whether a word that is in no list is spelt more like a given name or like English and jargon."""

from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from math import log

from memtend.privacy.lexicon import lexicon

_Trigram = tuple[str, str, str]
_SMOOTHING = 2


def _trigrams(words: Iterable[str]) -> Iterable[_Trigram]:
    text = f" {' '.join(words)} "
    return zip(text, text[1:], text[2:], strict=False)


@cache
def _counts() -> tuple[Counter[_Trigram], Counter[_Trigram], float]:
    words = lexicon()
    names = Counter(_trigrams(filter(str.isascii, sorted(words.given))))
    others = Counter(_trigrams([*sorted(words.english)[::3], *sorted(words.tools)]))
    return names, others, log(others.total() / names.total())


@lru_cache(maxsize=4096)
def name_likeness(word: str) -> float:
    """The mean log-odds of its letter trigrams. Above 0, it is more like a name."""
    names, others, balance = _counts()
    odds = [
        log((names[trigram] + _SMOOTHING) / (others[trigram] + _SMOOTHING))
        for trigram in _trigrams([word[:24]])
    ]
    return sum(odds) / len(odds) + balance
