"""Which language a text is in, and its stems."""

import re
from functools import cache
from typing import Any

import Stemmer

from memtend.text.tokens import is_foreign, shows_english

ENGLISH = "en"

_WORD = re.compile(r"[A-Za-z]+")
_STEMMED = """ar ca cs da de el en es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr sv
    ta tr""".split()  # noqa: SIM905
# A few words seldom show their language, and most memories are in English.
_SURE = 0.4


def is_plain_english(text: str) -> bool:
    words = _WORD.findall(text)
    return text.isascii() and any(map(shows_english, words)) and not is_foreign(words)


def language_of(text: str) -> str:
    # Loading the identifier takes a second, which plain English is spared.
    if is_plain_english(text):
        return ENGLISH
    language, confidence = _identifier().classify(text)
    return str(language) if confidence >= _SURE else ENGLISH


def stem(word: str, language: str) -> str:
    """Text in a language with no stemmer holds English words now and then."""
    # A stemmer may not be shared between threads.
    return str(Stemmer.Stemmer(language if language in _STEMMED else ENGLISH, 0).stemWord(word))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([*_STEMMED, "ja", "ko", "zh"])
    return identifier
