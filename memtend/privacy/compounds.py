"""Words that are in no dictionary, but are made of words that are."""

from functools import lru_cache

from memtend.privacy.lexicon import cues, english

_LONGEST = 40
_SMALL_WORDS = frozenset({"i", "a", "my", "me", "is", "in", "of", "to", "go", "no", "up", "it"})
_PREFIXES = ("re", "un", "de", "pre", "non", "sub", "mis", "dis", "over", "under", "inter", "super")


@lru_cache(maxsize=4096)
def parts_of(word: str) -> tuple[str, ...]:
    """The fewest English words that spell it, or none."""
    if len(word) > _LONGEST:
        return ()
    best: dict[int, tuple[str, ...]] = {0: ()}
    for end in range(1, len(word) + 1):
        ways = [(*best[start], word[start:end]) for start in best if _is_a_part(word[start:end])]
        if ways:
            best[end] = min(ways, key=len)
    parts = best.get(len(word), ())
    # Short words spell almost anything.
    return parts if len(word) >= 2.5 * len(parts) else ()


def _is_a_part(part: str) -> bool:
    is_a_word = len(part) > 2 and part in english()
    return is_a_word or part in _SMALL_WORDS or part in cues("part of a term")


@lru_cache(maxsize=4096)
def is_coined(word: str) -> bool:
    """Whether it is made the way that jargon is: "handoff", "lookups", "rebucketed"."""
    if word in english():
        return False
    for prefix in filter(word.startswith, _PREFIXES):
        if len(rest := word.removeprefix(prefix)) > 4 and rest in english():
            return True
    parts = parts_of(word.removesuffix("s"))
    return 1 < len(parts) < 4 and not cues("part of a term").isdisjoint(parts)
