"""The days that a text names, in the engine's languages. dateparser knows the words and counts."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from memtend.text.languages import ENGLISH, is_plain_english, language_of

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = """january february march april may june july august september october november
    december""".split()  # noqa: SIM905
# What dateparser lacks: "last Friday" and "next Friday".
_LAST_AND_NEXT = {
    "es": ("pasado {0}|{0} pasado", "próximo {0}|{0} (?:que viene|próximo)"),
    "de": ("(?:letzte|vergangene|vorige)[nmr] {0}", "(?:nächste|kommende)[nmr] {0}"),
    "fr": ("{0} (?:dernier|passé)", "{0} prochain"),
    "pt": ("últim[oa] {0}|{0} passad[oa]", "próxim[oa] {0}|{0} que vem"),
    "ru": (r"прошл\w+ {0}", r"следующ\w+ {0}"),
    "zh": ("上个?{0}", "下个?{0}"),
    "ja": ("先週の?{0}", "来週の?{0}"),
}
# These count by the calendar's week, and have no spaces between words.
_UNSPACED = ("zh", "ja")
# After these, the word for tomorrow means the morning.
_MORNING = re.compile(
    r"\b(?:la|esta|una|cada|guten|heute|gestern|jeden|am|den|diesen|einen) (?:mañana|morgen)$", re.I
)
# "In three days" may be how long something took.
_MAY_BE_A_LENGTH = ("in ", "en ", "em ", "в течение")
_UNIT = re.compile("day|week|month|year")
_COUNT = r"(?:\d{1,3}|[^\W\d]{2,12})"
_UNSPACED_COUNT = r"(?<![二三四五六七八九十])(?:\d{1,3}|[一二两三四五六七八九十])"
# From one to ten, where dateparser reads only digits.
_NUMERALS = {
    "es": "una?|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez",
    "pt": "uma?|dois|três|quatro|cinco|seis|sete|oito|nove|dez",
    "zh": "一|[二两]|三|四|五|六|七|八|九|十",
    "ja": "一|二|三|四|五|六|七|八|九|十",
}
# Further off, a date with no year could as well be of another year.
_NEAR = timedelta(days=120)


class NamedTime(NamedTuple):
    end: int
    # A day in it, and whether it is that day, or its week, month or year.
    day: date
    unit: str


class _Phrase(NamedTuple):
    language: str
    pattern: re.Pattern[str]
    unit: str = "day"
    is_counted: bool = False
    # For a weekday: its number, and -1 for the last one or 1 for the next.
    weekday: tuple[int, int] | None = None


def day_named(phrase: str, language: str, today: date) -> date | None:
    import dateparser

    base = {"RELATIVE_BASE": datetime.combine(today, time(12))}
    found = dateparser.parse(phrase, languages=[language], settings=base)
    return found.date() if found else None


def steps_round(now: int, wanted: int, step: int, cycle: int) -> int:
    """The steps round a week or a year to the last `wanted` (a step of -1) or the next (1)."""
    return step * ((step * (wanted - now)) % cycle or cycle)


def relative_times_in(text: str, today: date) -> Iterator[NamedTime]:
    """In order. English is left to `dates`, which can reword it."""
    if is_plain_english(text) or not _any_phrase().search(text):
        return
    # A short text's language is often mistaken, so it only tells "hier" (here) from "hier".
    is_german = language_of(text) == "de"
    found = [
        (match, phrase)
        for phrase in _phrases()
        if not (is_german and phrase.language == "fr")
        for match in phrase.pattern.finditer(text)
        if not _MORNING.search(text, 0, match.end())
    ]
    position = 0
    for match, phrase in sorted(found, key=lambda each: (each[0].start(), -each[0].end())):
        if match.start() >= position and (day := _day_of(match[0], phrase, today)):
            position = match.end()
            yield NamedTime(position, day, phrase.unit)


def calendar_day_in(text: str, today: date) -> date | None:
    """The first date that is written out. One with no year must be near today."""
    for language, pattern in _calendar_dates() if re.search(r"\d", text) else ():
        if (found := pattern.search(text)) and (day := day_named(found[0], language, today)):
            if re.search(r"\d{4}", found[0]):
                return day
            years = (date(today.year + step, 7, 1) for step in (-1, 0, 1))
            days = filter(None, (day_named(found[0], language, year) for year in years))
            return next((each for each in days if abs(each - today) <= _NEAR), None)
    return None


def _day_of(words: str, phrase: _Phrase, today: date) -> date | None:
    if not phrase.weekday:
        words = _in_digits(words, phrase.language) if phrase.is_counted else words
        return day_named(words, phrase.language, today)
    weekday, step = phrase.weekday
    if phrase.language in _UNSPACED:
        return today + timedelta(7 * step + weekday - today.weekday())
    return today + timedelta(steps_round(today.weekday(), weekday, step, 7))


def _in_digits(words: str, language: str) -> str:
    edge = "" if language in _UNSPACED else r"\b"
    for value, numeral in enumerate(_NUMERALS.get(language, "").split("|"), start=1):
        words = re.sub(f"{edge}{numeral}{edge}", str(value), words) if numeral else words
    return words


def _words(language: str) -> dict[str, Any]:
    words: dict[str, Any] = import_module(f"dateparser.data.date_translation_data.{language}").info
    return words


def _whole(pattern: str, language: str) -> re.Pattern[str]:
    pattern = pattern.replace("'", "['’]").replace("’]’", "’]")
    bounded = pattern if language in _UNSPACED else rf"(?<![\w-])(?:{pattern})(?![\w-])"
    return re.compile(bounded, re.IGNORECASE)


@cache
def _phrases() -> list[_Phrase]:
    return [phrase for language in _LAST_AND_NEXT for phrase in _phrases_of(language)]


def _phrases_of(language: str) -> Iterator[_Phrase]:
    words = _words(language)
    count = _UNSPACED_COUNT if language in _UNSPACED else _COUNT
    for meaning, forms in words["relative-type"].items():
        if (unit := _UNIT.search(meaning)) and (unit[0] == "day" or meaning[0] != "0"):
            longest_first = sorted(map(re.escape, forms), key=len, reverse=True)
            yield _Phrase(language, _whole("|".join(longest_first), language), unit[0])
    for meaning, forms in words["relative-type-regex"].items():
        counted = [re.sub(r"\(\\d.*?\)", lambda _: count, form) for form in forms]
        counted = [form for form in counted if not form.startswith(_MAY_BE_A_LENGTH)]
        if counted and (unit := _UNIT.search(meaning)):
            yield _Phrase(language, _whole("|".join(counted), language), unit[0], is_counted=True)
    for number, name in enumerate(_WEEKDAYS):
        names = [each for each in words[name] if len(each) >= (2 if language in _UNSPACED else 5)]
        # Russian inflects them.
        spelt = "|".join(rf"{each[:-1]}\w" if language == "ru" else each for each in names)
        for step, form in zip((-1, 1), _LAST_AND_NEXT[language], strict=True):
            pattern = _whole(form.format(f"(?:{spelt})"), language)
            yield _Phrase(language, pattern, weekday=(number, step))


@cache
def _any_phrase() -> re.Pattern[str]:
    return re.compile("|".join(phrase.pattern.pattern for phrase in _phrases()), re.IGNORECASE)


@cache
def _calendar_dates() -> list[tuple[str, re.Pattern[str]]]:
    found = [(ENGLISH, re.compile(r"\b\d{4}-\d\d-\d\d\b"))]
    found.append(("ja", re.compile(r"(?:\d{4}年)?\d\d?月\d\d?日")))
    for language in (ENGLISH, *(each for each in _LAST_AND_NEXT if each not in _UNSPACED)):
        words = _words(language)
        month = "|".join(name for each in _MONTHS for name in words[each] if len(name) > 2)
        day = r"\d\d?(?:st|nd|rd|th|er|\.)?"
        either = rf"{day} (?:of |de )?(?:{month})|(?=(?-i:[A-Z]))(?:{month}) {day}"
        found.append((language, _whole(rf"(?:{either})(?:,? (?:de )?\d{{4}})?", language)))
    return found
