"""Secrets that nobody calls one: the number that opens a door, a typical password, a seed."""

import re
from collections.abc import Iterator

from memtend.privacy.compounds import parts_of
from memtend.privacy.lexicon import credential_words, cues, lexicon
from memtend.privacy.passage import UNSPACED, Passage, Span
from memtend.privacy.secrets.looks import Look, is_state, look_of
from memtend.privacy.secrets.oddness import oddness

_STARTS = rf"(?<![^\s\"'“«「(,:、{UNSPACED}])"
_ENDS = rf"(?![^\s\"'”»」).,;:!?、。{UNSPACED}]|[.,:]\d|\.[a-z])"
_NUMBER = re.compile(
    rf"{_STARTS}(?:\d{{4,8}}[#*]?|\d\d(?:-\d\d){{2,3}}|\d(?:[ -]\d){{3,7}}|\d{{3}} \d{{3}}){_ENDS}"
)
# A word and a number, as people make them up: Otter2031, otter_31, Otter-Lamp-31.
_WORDS = rf"[^\W\d_{UNSPACED}]{{3,24}}+"
_TYPICAL = re.compile(
    rf"{_STARTS}({_WORDS})((?:[_#&-]{_WORDS}){{0,3}}+[_#-]?)(\d{{1,8}}+)[A-Za-z]{{0,2}}+[!#$*]*+{_ENDS}"
)
_GIVEAWAY = re.compile(r"19\d\d|123\d*")  # a year of birth, or a run along the keyboard
_TIME = re.compile(r"(?:[01]\d|2[0-3])[0-5][05]")
_COUNTER = re.compile(r"0?\d|16|32|64|128|256|365|512|\d+0|20[0-3]\d")
_YEAR = re.compile(r"19\d\d|20[0-3]\d")
_SEED = re.compile(
    r"(?<![a-zß-ÿ])(?:[a-zß-ÿ]{3,10}+(?: [a-zß-ÿ]{3,10}+){11,23}+"
    r"|[ぁ-ん]{3,8}+(?: [ぁ-ん]{3,8}+){11,23}+)"
)
_REACH = 16  # words


def unnamed(passage: Passage) -> Iterator[Span]:
    text = passage.text
    if passage.numbered:
        if passage.has(credential_words("lock")):
            yield from (n.span() for n in _NUMBER.finditer(text) if _opens_a_lock(passage, n))
        if any(len(word) > 6 and word[0].isalpha() for word in passage.numbered) or (
            "_" in text or "-" in text or "#" in text
        ):
            yield from (v.span() for v in _TYPICAL.finditer(text) if _is_made_up(passage, v))
    if len(passage.lower) > 11 and passage.has(credential_words("wallet")):
        for words in _SEED.finditer(text):
            if sum(map(is_state, words[0].split())) < 2:
                yield words.span()


def could_be_a_code(passage: Passage, start: int, end: int) -> bool:
    """As against a count, an amount or a number that something is known by."""
    first, following = passage.index(start), passage.index(end)
    before, after = passage.word(first - 1), passage.word(following)
    if before in ("is", "was") and passage.word(first - 2) in credential_words("names an id"):
        return False
    if before in credential_words("before a count"):
        return False
    if passage.near(start, end, credential_words("measured"), _REACH // 2, _REACH // 2):
        return False
    if after == "of" and passage.word(following + 1).isdigit():
        return False
    if passage.text[start:end].endswith("000") or before in credential_words("names an id"):
        return False
    if before == "of" and passage.word(first - 2).isdigit():
        return False
    if before in ("at", "um", "à", "by", "until") and _TIME.fullmatch(passage.text, start, end):
        return False
    if passage.gaps[following] not in (" ", ""):
        return True
    plural = after.endswith("s") and after not in cues("grammar") and after not in _VERBS
    return not (plural or after in cues("measure"))


_VERBS = frozenset(
    {"gets", "opens", "unlocks", "works", "does", "says", "aus", "puis", "mais", "es"}
)


def _opens_a_lock(passage: Passage, number: re.Match[str]) -> bool:
    start, end = number.span()
    if _YEAR.fullmatch(number[0]) and passage.word(passage.index(start) - 1) not in (
        credential_words("is", "to", "use")
    ):
        return False
    return (
        could_be_a_code(passage, start, end)
        and passage.near(start, end, credential_words("lock"), _REACH, _REACH // 2)
        and not passage.near(start, end, credential_words("other code"), 4, 1)
    )


def _is_of_the_trade(word: str) -> bool:
    return word in credential_words("thing") or word in cues(
        "technical talk", "ends a class name", "part of a term"
    )


def _is_for_logging_in(passage: Passage, value: re.Match[str]) -> bool:
    """ "log in as admin with tulip-harbor-92"."""
    words = re.findall("[a-z]+", value[0])
    is_fanciful = len(words) > 1 and all(oddness(word, "en") for word in words)
    before = passage.word(passage.index(value.start()) - 1)
    return (
        is_fanciful
        and not (_COUNTER.fullmatch(value[3]) or any(map(_is_of_the_trade, words)))
        and before in credential_words("use") | {"and"}
        and passage.near(*value.span(), credential_words("access"), _REACH // 2, _REACH // 4)
    )


def _is_made_up(passage: Passage, value: re.Match[str]) -> bool:
    (start, end), word, more, digits = value.span(), value[1], value[2], value[3]
    if end - start < 7 or look_of(value[0]) < Look.NAME:
        return False
    parts = parts_of(word.lower()) or (word.lower(),)
    if word.lower() in lexicon().tools or any(map(_is_of_the_trade, parts)):
        return False
    is_several_words = len(parts) > 1 and len(word) > 8
    if len(digits) == 1 and not is_several_words:
        return False
    # db-replica-02 and report_2031 are how things are named, and RTX4090 how products are.
    if more and word.islower():
        return _is_for_logging_in(passage, value)
    if len(digits) == 2 and digits[0] == "0" and len(word) < 7:
        return False
    if word.isupper() or not (word.islower() or word.istitle() or is_several_words):
        return False
    if passage.near(start, end, credential_words("thing"), 2, 1):
        return False
    if passage.word(passage.index(start) - 1) in credential_words("names an id"):
        return False
    in_prose = len(passage.lower) > 3  # Alone, it is as likely a project's name.
    # A variable has neither two everyday words nor such a number: cedarKnoll47.
    is_fanciful = is_several_words and not word[1:].islower() and not _COUNTER.fullmatch(digits)
    return (in_prose and (is_fanciful or bool(_GIVEAWAY.fullmatch(digits)))) or passage.near(
        start, end, credential_words("handling"), _REACH // 2, _REACH // 2
    )
