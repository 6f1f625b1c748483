"""The terms that a text is searched by: stems, or characters in scripts that have no spaces."""

import re
import unicodedata
from functools import lru_cache
from importlib.resources import files

from memtend.text.dates import MONTHS
from memtend.text.languages import ENGLISH, stem

_STOP_WORDS = frozenset(files(__package__).joinpath("words/stop.txt").read_text("utf-8").split())
# Thai, Lao, Burmese, Khmer, kana and Han; and Hangul, whose particles cling to their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The vowel signs of Indic scripts are part of a word, though `\w` leaves them out.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"\d{{4}}-\d\d-\d\d|[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]+|[{_INDIC}]+)++")
_ASCII_WORD = re.compile(r"\d{4}-\d\d-\d\d|[a-z0-9]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ISO_DAY = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
_ACCENTS = re.compile("[\u0300-\u036f]")


def terms(text: str, language: str = ENGLISH) -> list[str]:
    if text.isascii():
        words = _ASCII_WORD.findall(text.lower())
    elif language == ENGLISH:
        words = _WORD.findall(_unaccented(text))
    else:
        # Other stemmers go by accents, so those are taken off afterwards.
        words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return [term for word in words for term in _terms_of(word, language)]


def _unaccented(text: str) -> str:
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain)


@lru_cache(maxsize=1 << 16)
def _terms_of(word: str, language: str) -> tuple[str, ...]:
    if word in _STOP_WORDS:
        return ()
    if _IS_UNSPACED.match(word):
        return (*word, *(word[start : start + 2] for start in range(len(word) - 1)))
    if day := _ISO_DAY.fullmatch(word):
        # So that "in May 2023" and "23 May" find 2023-05-23.
        return (
            word,
            day[1],
            *_terms_of(MONTHS[int(day[2]) - 1].lower(), ENGLISH),
            day[3].lstrip("0"),
        )
    return (_unaccented(stem(word, language)),)
