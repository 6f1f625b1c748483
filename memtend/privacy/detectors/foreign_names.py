"""People's names outside English, where a capital or a rare word tells little.

In German every noun has a capital, so a name needs a given name of the language, or a cue.
"""

import re
from collections.abc import Iterator
from functools import cache

from memtend.privacy.detectors import context
from memtend.privacy.detectors.stated_names import MAX_WORDS, is_joined
from memtend.privacy.lexicon import Sense, cues, given_names, lexicon, surnames
from memtend.privacy.passage import Passage, PrivateKind, PrivateSpan

_RUSSIAN_ENDING = re.compile(r"(?:ой|ей|ом|ем|ём|[аяыиеуюйь])$")
_RUSSIAN_NAME = re.compile(
    r"[а-яё]{2,}(?:[ое]вн|[ое]вич|[оеё]в|ск)(?:а|ы|е|у|ой|ым|ем|ий|ая|ого|ому)?"
)
_RUSSIAN_SURNAME = re.compile(r"[а-яё]{3,}[оеё]в(?:а|у|ой|ым|е)")
_GERMAN_SURNAME = re.compile(r"\w{3}(?:huber|m[ae][iy]er|müller|schmidt|[sc]ki|o[gğ]lu|ovi[cć])$")
_HAN = "\u4e00-\u9fff々"
_KATAKANA = "\u30a1-\u30fc"


def foreign_names(passage: Passage, language: str) -> Iterator[PrivateSpan]:
    reached = -1
    for index in passage.find(passage.vocabulary - cues("foreign grammar")):
        if index > reached and _opens_a_name(passage, index, language):
            reached = _last_word(passage, index)
            if not (context.is_code(passage, index, reached) or _is_an_inventor(passage, index)):
                yield PrivateSpan(passage.start(index), passage.end(reached), PrivateKind.PERSON)


def _is_an_inventor(passage: Passage, first: int) -> bool:
    """ "la prueba de Mann Whitney"."""
    before = first - 1 - (passage.words[first - 1].istitle() if first > 1 else 0)
    linked = passage.word(before) in ("de", "di", "von")
    return passage.word(before - linked) in cues("named after someone") and (
        linked or not passage.word(before).isascii()
    )


def _opens_a_name(passage: Passage, index: int, language: str) -> bool:
    word, lower, words = passage.words[index], passage.lower[index], lexicon()
    if len(word) < 3 or not word.isalpha() or lower in cues("title") or lower in words.tools:
        return False
    before = passage.word(index - 1) if passage.gaps[index] in (" ", ". ", ", ") else ""
    sense, is_local = words.sense(lower), _is_given(lower, language)
    if not word.istitle():
        led = before in cues("before a person abroad") or before in cues("to a person abroad")
        return word.islower() and is_local and led and sense is Sense.GIVEN and len(word) > 3
    if before in cues("title") or (before in cues("before a person abroad") and language != "de"):
        return sense is not Sense.NAMESAKE or is_local
    if before in cues("before a thing abroad") or before in cues("before a place or a tool"):
        return False
    mid_sentence = passage.gaps[index] in (" ", ", ") and index > 0
    last = _last_word(passage, index)
    if last > index:
        parts = passage.lower[index : last + 1]
        if (
            " ".join(parts) in words.places
            or " ".join(parts) in words.firms
            or not words.tools.isdisjoint(parts[:2])
        ):
            return False
        if is_local or (language == "ru" and mid_sentence and _RUSSIAN_NAME.fullmatch(parts[1])):
            return True
        surname = words.sense(parts[-1]) is Sense.FAMILY or parts[-1] in surnames(language)
        listed = sense is Sense.GIVEN and (surname or language != "de")
        led = before in cues("to a person abroad") and language != "de"
        unknown = all(words.sense(part) in (Sense.RARE, Sense.FAMILY) for part in parts)
        return (listed and (mid_sentence or surname)) or (led and unknown)
    if sense in (Sense.NAMESAKE, Sense.GRAMMAR) or lower in cues("foreign word or name"):
        return False
    if lower in words.places and before in ("de", "à", "a", "aus", "nach", "von", "para", "до"):
        return False
    if is_local:
        return mid_sentence or sense is not Sense.COMMON
    if language == "ru":
        return mid_sentence and bool(_RUSSIAN_SURNAME.fullmatch(lower))
    if (
        language == "de"
        and before in ("von", "an", "mit", "für", "auf")
        and _GERMAN_SURNAME.search(lower)
    ):
        return True
    if sense is Sense.FAMILY and before in cues("to a person abroad"):
        # German surnames are mostly nouns too.
        return lower not in words.places and (language != "de" or lower not in surnames("de"))
    return sense is Sense.GIVEN and mid_sentence and (language != "de" or lower in words.familiar)


def _is_given(word: str, language: str) -> bool:
    if language == "ru":
        return len(word) > 3 and _russian_stem(word) in _russian_stems()
    return word in given_names(language)


def _russian_stem(word: str) -> str:
    return _RUSSIAN_ENDING.sub("", word).replace("ё", "е")


@cache
def _russian_stems() -> frozenset[str]:
    return frozenset(map(_russian_stem, given_names("ru")))


def _last_word(passage: Passage, first: int) -> int:
    last = first
    for at in range(first + 1, min(first + MAX_WORDS, len(passage.words))):
        word = passage.words[at]
        if not (word.isalpha() and is_joined(passage, at)):
            break
        if word.istitle() and passage.lower[at] not in cues("foreign grammar"):
            last = at
        elif word not in cues("particle") or word in ("der", "den", "la", "le", "el"):
            break
    return last


@cache
def _unspaced() -> list[re.Pattern[str]]:
    def either(words: frozenset[str]) -> str:
        return "|".join(sorted(words, key=lambda word: (-len(word), word)))

    surname = f"(?:{either(cues('chinese surname'))})"
    led, ended = either(cues("before a chinese name")), either(cues("after a chinese name"))
    japanese_surnames = frozenset(name for name in surnames("ja") if len(name) > 1)
    katakana = f"[{_KATAKANA}]{{2,8}}"
    japanese = (
        rf"[{_HAN}]{{1,4}}(?: [{_HAN}]{{1,3}})?[{_HAN}]{{0,2}}|{katakana}(?:[ ・]{katakana})?"
    )
    honorific = f"(?:{either(cues('japanese title'))})"
    honorific += "(?![ざ々子式っいう]|(?<=くん)[でだ]|(?<=ちゃん)と)"
    return [
        re.compile(pattern)
        for pattern in (
            rf"(?:我叫|我的名字[是叫]|姓名: ?)([{_HAN}]{{2,4}})(?![{_HAN}])",
            rf"(?:{led}):? ?({surname}[{_HAN}]{{1,2}}?)(?={ended}|[^{_HAN}\u3040-\u30ff]|$)",
            # These surnames begin hardly any other word.
            rf"(?<![{_HAN}\u3040-\u30ff])([王李刘陈杨赵吴徐孙郑冯邓韩][{_HAN}]{{1,2}}?)(?={ended})",
            rf"[是由]([王李刘陈杨赵吴徐孙郑冯邓韩][{_HAN}]{{1,2}}?)(?={ended})",
            rf"(?<![{_HAN}])({either(japanese_surnames)})(?=から[連電メ]|が|宛)",
            rf"({surname}[{_HAN}]{{0,2}}?)(?:{either(cues('chinese title'))})",
            rf"(?<![{_HAN}{_KATAKANA}おご])({japanese}){honorific}",
            rf"(?:名義[はが:]?|氏名[は:]?|の名前は|担当者?[は:]) ?"
            rf"(?![{_KATAKANA}]{{0,12}}チーム)({japanese})",
            r"(?<![가-힣])([가-힣]{3})(?: ?씨| 님| 고객님| 과장| 대리| 팀장)",
            r"이름은 ([가-힣]{2,3})(?=입|이)",
        )
    ]


def unspaced_names(text: str) -> Iterator[PrivateSpan]:
    """Chinese, Japanese and Korean names, which show only by a title or a word before them."""
    for pattern in _unspaced():
        for found in pattern.finditer(text):
            start, end = found.span(found.lastindex or 0)
            ordinary = cues("no name in chinese or japanese")
            is_a_role = text[end - 1] in "者員屋客社店師係"
            if not is_a_role and ordinary.isdisjoint(
                (text[start:end], text[start : start + 2], text[end - 1 : end + 1])
            ):
                yield PrivateSpan(start, end, PrivateKind.PERSON)
