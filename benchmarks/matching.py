"""How the quality benchmarks decide that a text holds something."""

import re

_FUNCTION_WORDS = {
    *("a", "an", "the", "that", "and", "or", "as", "at", "by", "for", "from", "in", "of", "on"),
    *("to", "with", "are", "be", "is", "was", "were", "had", "has", "have"),
    *("he", "her", "his", "it", "its", "she", "their", "them", "they"),
}
_ENDINGS = ("ing", "ed", "es", "e", "s")
_LONGEST_UNSTEMMED = 4


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def content_stems(text: str) -> set[str]:
    return set(map(_stem, set(words_of(text)) - _FUNCTION_WORDS))


def mentions(text: str, value: str) -> bool:
    """Whether the value is there in any case, and not as a part of a longer word or number."""
    return any(
        not text[: found.start()][-1:].isalnum() and not text[found.end() :][:1].isalnum()
        for found in re.finditer(re.escape(value), text, re.IGNORECASE)
    )


def _stem(word: str) -> str:
    if len(word) <= _LONGEST_UNSTEMMED:
        return word
    return word.removesuffix(next(filter(word.endswith, _ENDINGS), ""))
