"""The text on either side of a mention, cut at its spaces, so that a value stays whole."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from memtend.privacy.lexicon import credential_words
from memtend.privacy.passage import HIDDEN, UNSPACED

REACH = 160  # characters
_RUN = re.compile(rf"{HIDDEN}++|[{UNSPACED}]|[^\s{HIDDEN}{UNSPACED}。、「」]{{1,512}}+")
SIGNS = frozenset({"-", "–", "—", "->", "→", ">", "/"})
_OPENERS = "\"'`“„«‘([*¿¡:=,"


class Piece(NamedTuple):
    start: int
    end: int
    text: str  # without punctuation, so empty for a lone colon
    after: str  # the punctuation and the line break that follow it


def trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    unopened = "".join(closer for opener, closer in ("()", "[]", "{}") if opener not in value)
    return value.rstrip(".,:;?'\"`’”»\\" + unopened)


def ends_clause(pieces: Sequence[Piece], at: int) -> bool:
    if pieces[at].after or at + 1 == len(pieces):
        return True
    following = pieces[at + 1]
    aside = following.start - pieces[at].end > 1 or following.text in SIGNS
    return aside or following.text.lower() in credential_words("after a value")


def ends_sentence(piece: Piece) -> bool:
    return any(mark in piece.after for mark in ".?;\n。")


def pieces_before(text: str, offset: int) -> list[Piece]:
    start = max(offset - _reach(text, offset), 0)
    runs = list(_RUN.finditer(text, start, offset))
    # The first may be the end of a longer run, and the last the beginning of the mention's.
    return [
        _piece(text, run) for run in runs[start > 0 :] if not _is_glued(text, run.end(), offset)
    ]


def pieces_after(text: str, offset: int) -> list[Piece]:
    end = offset + _reach(text, offset - 1)
    runs = takewhile(lambda run: run.start() < end, _RUN.finditer(text, offset))
    return [
        _piece(text, run) for run in runs if run.start() > offset or run[0][0] not in "_-./@&?()"
    ]


def _reach(text: str, mention: int) -> int:
    """A character of a script without spaces says as much as several letters."""
    return REACH // 3 if text[mention] >= "\u0e00" else REACH


def _is_glued(text: str, end: int, offset: int) -> bool:
    return end == offset and text[offset - 1 : offset + 1].isascii()


def _piece(text: str, run: re.Match[str]) -> Piece:
    inner = run[0].lstrip(_OPENERS)
    core = trimmed(inner.removesuffix("**"))
    if core.rstrip("!").isalpha() and not any(map(str.isupper, core[1:])):
        core = core.rstrip("!")
    start = run.end() - len(inner)
    following = text[run.end() : run.end() + 1]
    after = (inner[len(core) :] if core else run[0]) + (following if following in "\n。、" else "")
    return Piece(start, start + len(core), core, after)
