"""Search by words: BM25 over stems, and over characters in scripts that have no spaces."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memtend.text.dates import MONTHS
from memtend.text.languages import ENGLISH, language_of, stem

Scores = NDArray[np.float32]

_STOP_WORDS = frozenset(files(__package__).joinpath("stop_words.txt").read_text("utf-8").split())
# Thai, Lao, Burmese, Khmer, kana and Han; and Hangul, whose particles cling to their words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The vowel signs of Indic scripts are part of a word, though `\w` leaves them out.
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"\d{{4}}-\d\d-\d\d|[{_UNSPACED}]+|(?:[^\W_{_UNSPACED}]+|[{_INDIC}]+)++")
_ASCII_WORD = re.compile(r"\d{4}-\d\d-\d\d|[a-z0-9]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ISO_DAY = re.compile(r"(\d{4})-(0[1-9]|1[0-2])-(\d\d)")
# BM25's weight for a word that a memory of average length has once.
_ONE_MENTION = 1 / 2.2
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


def write_words(folder: Path, texts: Iterable[str]) -> None:
    vocabulary: dict[str, int] = {}
    in_languages = [(text, language_of(text)) for text in texts]
    rows = [
        [vocabulary.setdefault(t, len(vocabulary)) for t in terms(*each)] for each in in_languages
    ]
    languages = sorted({ENGLISH, *(language for _, language in in_languages)})
    weights, postings, starts = np.empty(0, np.float32), np.empty(0, np.int32), np.zeros(1, int)
    if vocabulary:
        import bm25s  # It brings SciPy with it, which a reader can do without.

        matrix = bm25s.BM25(k1=1.2, b=0.5, method="lucene").build_index_from_ids(
            list(vocabulary.values()), rows, show_progress=False
        )
        postings, starts = matrix["indices"], matrix["indptr"]
        # A word's rarity is taken out here, and put back for the memories that a query may see.
        counts = np.diff(starts)
        weights = matrix["data"] / np.repeat(_rarity(counts, len(rows)), counts)
    np.savez(
        folder / "words.npz", weights=weights, postings=postings, starts=starts, languages=languages
    )
    (folder / "words.json").write_text(json.dumps(list(vocabulary)), "utf-8")


class Words:
    def __init__(self, folder: Path) -> None:
        vocabulary = json.loads((folder / "words.json").read_bytes())
        self._columns = {term: column for column, term in enumerate(vocabulary)}
        with np.load(folder / "words.npz") as arrays:
            self._weights, self._postings = arrays["weights"], arrays["postings"]
            self._starts = arrays["starts"]
            # An index of format 1 stemmed everything as English.
            self._languages = [str(each) for each in arrays.get("languages", [ENGLISH])]

    def full_match(self, query: str, rows: int) -> float:
        """About what a memory would score that had each of the query's words, were they rare."""
        return max(1, len(set(terms(query)))) * float(_rarity(1, rows)) * _ONE_MENTION

    def scores(self, query: str, spans: Sequence[slice]) -> Scores:
        """BM25 for the rows of each span in turn, as if no other rows existed."""
        scores = np.zeros(sum(span.stop - span.start for span in spans), np.float32)
        bounds = np.array([(span.start, span.stop) for span in spans], self._postings.dtype)
        # A query is too short to show its language, so it is stemmed in each that the index has.
        for term in dict.fromkeys(t for each in self._languages for t in terms(query, each)):
            if (column := self._columns.get(term)) is None:
                continue
            first, last = self._starts[column : column + 2]
            hits = (first + self._postings[first:last].searchsorted(bounds)).tolist()
            rarity = _rarity(sum(stop - start for start, stop in hits), len(scores))
            offset = 0
            for span, (start, stop) in zip(spans, hits, strict=True):
                places = self._postings[start:stop] + (offset - span.start)
                np.add.at(scores, places, rarity * self._weights[start:stop])
                offset += span.stop - span.start
        return scores


def _rarity(holders: int | NDArray[np.int64], rows: int) -> Scores:
    """Lucene's inverse document frequency."""
    return np.asarray(np.log1p((rows - holders + 0.5) / (holders + 0.5)), np.float32)
