"""A text cut into words once, for all detectors, and the spans that they find in it.

Detectors stay linear in two ways: a pattern that scans the text is bounded or possessive, and
everything else looks at a fixed number of words around a cue.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Set
from enum import StrEnum
from functools import cache
from itertools import accumulate, compress, count, filterfalse, pairwise
from typing import NamedTuple

from memtend.privacy.language import language_of
from memtend.privacy.lexicon import english

# Stands in for each character that no detector may read, such as those of a placeholder.
HIDDEN = "\0"
# Scripts without spaces. Each character is a word, so a value right after one is still found.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTERS = rf"[^\W_{UNSPACED}]"
_WORD = re.compile(rf"({_LETTERS}++(?:[\u0300-\u036f\u0900-\u0963]++{_LETTERS}*+)*+|[{UNSPACED}])")
# Letters to lower case, and all but letters and digits to spaces.
_FOLD = bytes(c if bytes([c]).isalnum() else 32 for c in range(256)).lower()
_BEYOND_ASCII = re.compile("[^\0-\x7f\u2000-\u206f]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_ASCII_WORD = re.compile(r"([A-Za-z0-9]+)")


class PrivateKind(StrEnum):
    SECRET = "SECRET"
    CARD = "CARD"
    ACCOUNT = "ACCOUNT"
    GOV_ID = "GOV_ID"
    EMAIL = "EMAIL"
    PHONE = "PHONE"
    ADDRESS = "ADDRESS"
    IP = "IP"
    PERSON = "PERSON"
    USER = "USER"
    BIRTH_DATE = "BIRTH_DATE"


KEPT_IF_PERSONAL = frozenset({PrivateKind.PERSON, PrivateKind.USER, PrivateKind.BIRTH_DATE})


Span = tuple[int, int]


class PrivateSpan(NamedTuple):
    start: int
    end: int
    kind: str  # a Kind, or the label of a user's pattern
    stated: bool = False  # the text says what this is, so it is no guess


class Passage:
    """Word `i` is `words[i]`, and `gaps[i]` is what stands between it and the word before.

    Cutting the text into `words` and `gaps` costs more than all the rest, so it waits until
    `find` or `index` has given out a position.
    """

    __slots__ = (
        "_offsets",
        "gaps",
        "is_unspaced",
        "lower",
        "numbered",
        "text",
        "unusual",
        "vocabulary",
        "words",
    )

    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[str] = []
        self.gaps: list[str] = []
        self._offsets: list[int] = []
        if text.isascii() or not _BEYOND_ASCII.search(text):
            self.lower = text.encode("ascii", "replace").translate(_FOLD).decode().split()
            self.is_unspaced = False
        else:
            self._cut(_WORD)
            self.lower = list(map(str.lower, self.words))
            self.is_unspaced = bool(_UNSPACED.search(text))
        self.vocabulary = set(self.lower)
        # Most words are plain English, and most detectors need not look at those one by one.
        self.unusual = self.vocabulary - english()
        self.numbered = list(filterfalse(str.isalpha, self.unusual))

    @property
    def language(self) -> str | None:
        return language_of(self.text, self.vocabulary, self.unusual)

    def _cut(self, word: re.Pattern[str]) -> None:
        if not self._offsets:
            parts = word.split(self.text)
            self.gaps, self.words = parts[::2], parts[1::2]
            self._offsets = list(accumulate(map(len, parts)))

    def start(self, index: int) -> int:
        return self._offsets[2 * index]

    def end(self, index: int) -> int:
        return self._offsets[2 * index + 1]

    def index(self, offset: int) -> int:
        """The word at a character, or else the next one."""
        self._cut(_ASCII_WORD)
        return bisect_right(self._offsets, offset) // 2

    def word(self, index: int) -> str:
        """In lower case; empty beyond either end."""
        return self.lower[index] if 0 <= index < len(self.lower) else ""

    def find(self, words: Set[str]) -> list[int]:
        if not words or self.vocabulary.isdisjoint(words):
            return []
        self._cut(_ASCII_WORD)
        return list(compress(count(), map(words.__contains__, self.lower)))

    def has(self, cues: frozenset[str]) -> bool:
        """Whether the text could hold one of these cues: a test that spares most texts `near`."""
        openers, _, unspaced = _parts(cues)
        if not self.vocabulary.isdisjoint(openers):
            return True
        return self.is_unspaced and bool(unspaced and unspaced.search(self.text))

    def near(
        self, start: int, end: int, cues: frozenset[str], before: int = 6, after: int = 1
    ) -> bool:
        """Whether one of the cues is within so many words of these characters."""
        _, has_pairs, unspaced = _parts(cues)
        first, following = self.index(start), self.index(end)
        for words in (
            self.lower[max(first - before, 0) : first],
            self.lower[following : following + after],
        ):
            if not cues.isdisjoint(words):
                return True
            if has_pairs and not cues.isdisjoint(map("_".join, pairwise(words))):
                return True
        if not (self.is_unspaced and unspaced):
            return False
        # A word of these scripts has about two characters.
        return bool(unspaced.search(self.text, max(start - 2 * before, 0), end + 2 * after))


@cache
def _parts(cues: frozenset[str]) -> tuple[frozenset[str], bool, re.Pattern[str] | None]:
    """A cue is a word, two words joined by an underscore, or characters of an unspaced script."""
    unspaced = sorted(filter(_UNSPACED.match, cues))
    telling = (max(cue.split("_"), key=len) for cue in cues.difference(unspaced))
    pattern = re.compile("|".join(unspaced)) if unspaced else None
    return frozenset(telling), any("_" in cue for cue in cues), pattern


def without_overlaps(spans: Iterable[PrivateSpan]) -> list[PrivateSpan]:
    """Join spans that overlap. The earliest, then the longest, then the first given names them."""
    joined: list[PrivateSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not joined or span.start >= joined[-1].end:
            joined.append(span)
        elif span.end > joined[-1].end:
            joined[-1] = joined[-1]._replace(end=span.end)
    return joined


def hide(pattern: re.Pattern[str], text: str) -> str:
    """Blank out each match, keeping every offset."""
    return pattern.sub(lambda match: HIDDEN * len(match[0]), text)
