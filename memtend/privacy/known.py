"""Values that were found once and are then removed wherever they occur."""

import re
from collections.abc import Container, Iterator, Set
from dataclasses import dataclass
from hashlib import blake2b
from itertools import accumulate

from memtend.privacy.lexicon import Sense, cues, english, lexicon
from memtend.privacy.passage import HIDDEN, Passage, PrivateKind, PrivateSpan
from memtend.schemas.conversation import PLACEHOLDER

# A value is known by its words in lower case, joined: "(555) 010-2233" as "5550102233". Marks:
_OPENS = ">"  # the first word of a value
_GOES_ON = "+"  # the beginning of a longer value
_CAPITALISED = "^"  # a name that is also a word, and counts only with its capital
_MAX_WORDS = 12
_SHORTEST = 5  # Anything shorter, names apart, recurs by chance.
_SEPARATOR = re.compile(rf"[^\n{HIDDEN}]{{0,3}}")
_SUBJECTS = frozenset(["i", "you", "we", "he", "she", "it", "they", "the", "this", "that", "there"])


@dataclass(frozen=True)
class Fingerprints:
    """The keys of a conversation's values, as keyed hashes."""

    secret: bytes
    hashes: frozenset[str] = frozenset()

    def of(self, key: str) -> str:
        return blake2b(key.encode(), key=self.secret, digest_size=8).hexdigest()

    def __contains__(self, key: object) -> bool:
        return self.of(str(key)) in self.hashes

    def openers(self, passage: Passage) -> set[str]:
        return {word for word in passage.vocabulary if self.of(_OPENS + word) in self.hashes}


def occurrences(
    passage: Passage, openers: Set[str], known: Container[str]
) -> Iterator[tuple[int, int, str]]:
    """The start, end and key of each known value. `openers` are their first words."""
    for first in passage.find(openers):
        word = key = passage.lower[first]
        start = passage.start(first)
        if word in known:
            yield start, passage.end(first), word
        elif _CAPITALISED + word in known and _is_used_as_name(passage, first):
            yield start, passage.end(first), _CAPITALISED + word
        for last in range(first + 1, len(passage.words)):
            if key + _GOES_ON not in known or not _SEPARATOR.fullmatch(passage.gaps[last]):
                break
            key += passage.lower[last]
            if key in known:
                yield start, passage.end(last), key


def _is_used_as_name(passage: Passage, index: int) -> bool:
    """As against "Will you ...?", "Mark the ticket" and "May 20"."""
    after = passage.word(index + 1) if passage.gaps[index + 1] == " " else ""
    return passage.words[index].istitle() and after not in _SUBJECTS and not after[:1].isdigit()


class Placeholders:
    """The placeholder of each value in one conversation.

    Numbers follow the order of discovery, so later messages never renumber earlier ones.
    """

    def __init__(self, *, keep_names: bool) -> None:
        self._keep_names = keep_names
        self.known: dict[str, str] = {}
        self.openers: set[str] = set()
        self._given: dict[tuple[str, str], str] = {}
        self._met: dict[tuple[str, str, bool], str] = {}
        self._taken: set[str] = set()
        self._full_names: set[str] = set()
        self._counts: dict[str, int] = {}

    def fingerprints(self, secret: bytes) -> frozenset[str]:
        keys = [*self.known, *(_OPENS + word for word in self.openers)]
        return frozenset(map(Fingerprints(secret).of, keys))

    def reserve(self, text: str) -> None:
        """Keep clear of the placeholders that a text already holds."""
        if "[" in text:
            self._taken.update(match[0] for match in PLACEHOLDER.finditer(text))

    def name(self, value: str, span: PrivateSpan) -> str:
        """The placeholder for a value, which is known from now on."""
        met = (value, span.kind, span.stated)
        if met not in self._met:
            self._met[met] = self._meet(value, span)
        return self._met[met]

    def _meet(self, value: str, span: PrivateSpan) -> str:
        words = Passage(value).lower
        key = "".join(words)
        identity = (span.kind, value if span.kind == PrivateKind.SECRET else key)
        person = span.kind == PrivateKind.PERSON
        placeholder = (
            self._given.get(identity)
            or (self._same_person(words) if person else self.known.get(key))
            or self._next(span.kind)
        )
        self._given[identity] = placeholder
        if person:
            self._learn_name(words, placeholder, stated=span.stated)
        elif _is_distinctive(key, span.kind):
            self._learn(words, placeholder)
            if span.kind in (PrivateKind.EMAIL, PrivateKind.USER) and not self._keep_names:
                self._learn_owner(value.partition("@")[0])
        return placeholder

    def add_subject(self, subject: str) -> None:
        """An id such as "1" or "support" cannot be told from other uses of that word."""
        words = Passage(subject).lower
        if not words:
            return
        named = lexicon().sense(words[0]) in (Sense.GIVEN, Sense.WORD_OR_NAME)
        if named and all(map(str.isalpha, words)):
            self.name(subject, PrivateSpan(0, 0, PrivateKind.PERSON))
        elif not english().issuperset(words):
            self.name(subject, PrivateSpan(0, 0, PrivateKind.USER))

    def _next(self, kind: str) -> str:
        while True:
            self._counts[kind] = self._counts.get(kind, 0) + 1
            if (placeholder := f"[{kind}_{self._counts[kind]}]") not in self._taken:
                return placeholder

    def _same_person(self, words: list[str]) -> str | None:
        """ "Ada" and "Ada Obi" are one person; "Ada Obi" and "Ada Roy" are two."""
        first = words[0] if words else ""
        placeholder = self.known.get(first) or self.known.get(_CAPITALISED + first)
        return None if len(words) > 1 and placeholder in self._full_names else placeholder

    def _learn(self, words: list[str], placeholder: str) -> None:
        if len(words) <= _MAX_WORDS:
            self.known.setdefault("".join(words), placeholder)
            self.openers.update((words[0], "".join(words)))
            for beginning in accumulate(words[:-1]):
                self.known[beginning + _GOES_ON] = ""

    def _learn_name(self, words: list[str], placeholder: str, *, stated: bool) -> None:
        if len(words) > 1:
            self._full_names.add(placeholder)
            self._learn(words, placeholder)
        for word in words:
            if len(word) < 2 or word.isdigit() or word in cues("title"):
                continue
            sense = lexicon().sense(word)
            if sense is Sense.NAMESAKE and not stated and word in lexicon().tools:
                continue
            ordinary = sense in (Sense.COMMON, Sense.WORD_OR_NAME) and not stated
            linking = len(words) > 1 and word in cues("particle")
            by_capital = sense is Sense.GRAMMAR or ordinary or linking
            self.known.setdefault(_CAPITALISED * by_capital + word, placeholder)
            self.openers.add(word)

    def _learn_owner(self, handle: str) -> None:
        """The parts of ada.obi@... and ada_obi_42 are a name, if they begin with a given name."""
        parts = re.findall(r"[^\W\d_]{2,}", handle.lower())
        if len(parts) == 2 and lexicon().sense(parts[0]) in (Sense.GIVEN, Sense.WORD_OR_NAME):
            self.name(" ".join(parts), PrivateSpan(0, 0, PrivateKind.PERSON))


def _is_distinctive(key: str, kind: str) -> bool:
    if key in english() or key in lexicon().tools:
        return False
    return len(key) >= _SHORTEST or (
        kind == PrivateKind.USER and len(key) > 2 and not key.isdigit()
    )
