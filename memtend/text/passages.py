"""Recognising the same passage in two messages, whatever was typed around it."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator

from memtend.schemas.conversation import PLACEHOLDER

# Two people may hit on the same short sentence, but hardly on this many words in a row.
_RUN_WORDS = 10
# Enough that two samples of one passage overlap, though each has some runs of its own.
_SAMPLE = 6
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_CHARACTER = re.compile(rf"[{_UNSPACED}]")
# What a word of Chinese or Japanese is taken to be.
_CHARACTERS_A_WORD = 1.5


def passages_behind(statement: str, messages: Iterable[str]) -> list[str]:
    """A sample of the runs of words in which the messages say it.

    The rest of a message is left out, or a signature that a whole team shares would match.
    """
    stated = set(_words(statement))
    overlaps = {
        " ".join(run): len(stated.intersection(run))
        for message in messages
        for run in _runs(_words(message))
    }
    most = max(overlaps.values(), default=0)
    near = (run for run, overlap in overlaps.items() if 2 * overlap >= most)
    # Sorting by a checksum picks the same runs wherever the passage stands.
    return sorted(near, key=lambda run: zlib.crc32(run.encode()))[:_SAMPLE]


def _words(text: str) -> list[str]:
    # Placeholders are numbered anew in each conversation.
    plain = unicodedata.normalize("NFKC", PLACEHOLDER.sub(" ", text))
    return _WORD.findall(plain.casefold())


def _runs(words: list[str]) -> Iterator[list[str]]:
    is_unspaced = 2 * sum(bool(_CHARACTER.match(word)) for word in words) > len(words)
    length = round(_RUN_WORDS * _CHARACTERS_A_WORD) if is_unspaced else _RUN_WORDS
    return (words[start : start + length] for start in range(len(words) - length + 1))
