"""Search by words: BM25."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memtend.text.languages import ENGLISH, language_of
from memtend.text.search_terms import terms

Scores = NDArray[np.float32]

# BM25's weight for a word that a memory of average length has once.
_ONE_MENTION = 1 / 2.2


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
