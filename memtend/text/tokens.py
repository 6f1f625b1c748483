"""Splits a statement into words, with contractions and numbers spelt one way."""

import re

from memtend.text.quantities import UNIT_MARK, respell_numbers
from memtend.text.vocabulary import FOREIGN, KNOWN, TRANSLATIONS, stem

PLACEHOLDER = re.compile(r"\[[A-Z][A-Z_]*(?:_\d+)?\]")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Chinese characters
_UNSPACED_WORDS = "|".join(
    word for word in TRANSLATIONS if re.fullmatch(f"[{_UNSPACED}]{{2,}}", word)
)
_RUN = rf"[^\W{_UNSPACED}]+"
_TOKEN = re.compile(
    rf"""{PLACEHOLDER.pattern}
    | {_UNSPACED_WORDS} | [{_UNSPACED}]
    | 's\b
    | \d+(?:[-:/,]\d+)+(?![\w.]\w)
    | (?:(?<!\w)(?:--?|[~.]*/|\.))? {_RUN} (?:[./:@={UNIT_MARK}]+{_RUN} | -\d\w*)* [+#]*
    | [^\s"'`“”‘]""",
    re.X,
)
_ONLY_ENGLISH = frozenset({"the", "and", "with", "this", "that", "user", "should", "must", "from"})
_RESPELLINGS = {
    r"\bcan't\b|\bcannot\b": "not",
    r"\bwon't\b": "will not",
    r"n't\b": " not",
    r"'m\b": " am",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"'d\b": " would",
    r"\b(it|he|she|that|there)'s\b": r"\1 is",
    r"\b(?:gets?|getting)(?= \w+(?:ed|ilt)\b)": "is",
    r"\b(?:go|goes)(?= \w+ing\b)": "",
    r"\b(prefers? (?!to )\S+(?: \S+)?) to (?!be\b)": r"\1 instead ",
    r"\b(prefers?(?: \S+){1,4}) over ": r"\1 instead ",
    r"^(?:the|this|our) (?:project|repo|repository|codebase) (?=uses|requires|runs|has|is)": "we ",
    r"\b(?:every|each) (?=\d)": "repeating ",
    r"\bv(?=\d)": "version ",
    r"(?<=s)'(?= )": "'s",
    r"\b(\w+)-free\b": r"without \1",
    r"(?<!is )(?<!are )(?<!be )\bused to\b": "formerly",
    r"(?<=[^\W\d])-(?=[^\W\d])|(?<=\d)-(?=[a-z]{3})": " ",
}
_REWRITES = [(re.compile(old, re.I), new) for old, new in _RESPELLINGS.items()]


def split_words(text: str) -> list[str]:
    plain = respell_numbers(text)
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    return _TOKEN.findall(plain)


def is_foreign(words: list[str]) -> bool:
    """Names aside, words of another language or script are not outnumbered by English ones."""
    plain = (word for word in words if word.isalpha() and not word[0].isupper())
    foreign = sum(not word.isascii() or word in FOREIGN for word in plain)
    return foreign > 0 and foreign >= sum(word.lower() in _ONLY_ENGLISH for word in words)


def shows_english(word: str) -> bool:
    return len(word) > 2 and (stem(word.lower()) in KNOWN or word.endswith(("ing", "ly", "ed")))
