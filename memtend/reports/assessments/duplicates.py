"""Finding records that say the same in nearly the same words, with no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from memtend.recall.words import terms
from memtend.rules.merging import wording

_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)
# A number, or one of these small words, can turn a statement round.
_DECISIVE = re.compile(r"\d+|\b(?:only|off|before|after|over|under|up|down|was|were|until)\b")
# One text may add this much to another. To swap words as well, the two must be closer still.
_WITH_ADDITIONS, _WITH_SWAPS = 0.75, 0.9
# Only records that share a rare word are compared, and only so many, to keep the time linear.
_RARE_WORDS, _MOST_COMPARED = 3, 30


def repeats(texts: Sequence[str], owners: Sequence[Hashable]) -> list[int | None]:
    """For each text, the place of an earlier one of the same owner that it repeats."""
    words = [frozenset(terms(text) or [wording(text)]) for text in texts]
    frequency = Counter(word for each in words for word in each)
    same: dict[Hashable, int] = {}
    holders: dict[Hashable, list[int]] = defaultdict(list)
    found: list[int | None] = []
    for place, (text, owner, own) in enumerate(zip(texts, owners, words, strict=True)):
        group = (owner, frozenset(_DECISIVE.findall(text.lower())), len(_NEGATION.findall(text)))
        shared = (word for word in own if frequency[word] > 1)
        rare = sorted(shared, key=lambda word: (frequency[word], word))[:_RARE_WORDS]
        original = same.get((group, own))
        if original is None:
            near = (other for word in rare for other in holders[group, word][-_MOST_COMPARED:])
            original = next((other for other in near if _alike(own, words[other])), None)
        if original is None:
            same[group, own] = place
            for word in rare:
                holders[group, word].append(place)
        found.append(original)
    return found


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(one & other)
    enough = _WITH_ADDITIONS if shared == min(len(one), len(other)) else _WITH_SWAPS
    return shared >= enough * (len(one) + len(other) - shared)
