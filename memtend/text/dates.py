"""Turning "yesterday" and its kin into dates that stay true when they are read years later."""

import re
from datetime import MAXYEAR, MINYEAR, date, datetime, timedelta
from typing import NamedTuple

from memtend.text.days import day_named, relative_times_in, steps_round
from memtend.text.languages import ENGLISH

# Spelt out because the standard library's names follow the process's locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_COUNTS = ("an?", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Each as dateparser knows it.
_DAYS = {
    "the day before yesterday": "2 days ago",
    "yesterday": "yesterday",
    "today": "today",
    "tonight": "today",
    "tomorrow": "tomorrow",
    "the day after tomorrow": "in 2 days",
}
_STEPS = {"last": -1, "this past": -1, "this": 0, "this coming": 1, "next": 1}

_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_DAY_PART = "morning|afternoon|evening|night"
_RELATIVE = re.compile(
    rf"""
      `[^`]{{1,200}}` | "[^"]{{1,200}}" | “[^”]{{1,200}}”    # code and quotations stay as they are
    | today['’]s\ (?:date|world|society)                   # and these mean no day in particular
    | (?<![\w/.@#$=-])(?P<phrase>
        (?P<day>{"|".join(map(re.escape, _DAYS))})(?:\ (?P<part>{_DAY_PART}))?
      | (?P<step>{"|".join(map(re.escape, _STEPS))})\ (?P<period>
          week(?:end)?|month|year|{_DAY_PART}|summer|winter|autumn|(?-i:spring|fall)
          | {"|".join(WEEKDAYS)} | tues|thurs|fri | (?-i:{"|".join(MONTHS)}))
      | (?P<count>{_COUNT}|(?:a\ )?(?:few|couple(?:\ of)?)|several|some|many|[a-z]{{3,6}}(?:teen|ty)
          |eleven|twelve)\ (?P<unit>day|week|weekend|month|year)s?\ (?P<way>ago|from\ now)
          (?P<to_the_day>\ today)?
      | the\ other\ day
    )(?![\w/(=@-]|\.\w)
    """,
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
# "My last year at school" and "the next week" are not counted from the day of speaking.
_DETERMINER = re.compile(r"(?:\b(?:the|my|our|your|his|her|their|its|every|very)|\w['’]s) $", re.I)
_PREPOSITION = re.compile(
    r"\b(?:since|until|till|from|by|for|of|before|after|on|in|to|than|during|through|as|is|was"
    r"|early|late|about|around) $",
    re.IGNORECASE,
)
_IS_SUBJECT = re.compile(r"['’]s\b| (?:is|was|has|had|will|marks?|marked)\b")
_INEXACT = re.compile(r"(?:\b(?:half|and|or|to|over|than|almost|nearly|hundred|\w+ty) |\d,)$", re.I)
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:]\s+|\n\s*|[-*] )$")


_FORMS = {"day": "%Y-%m-%d", "week": "~%Y-%m-%d", "month": "%Y-%m", "year": "%Y"}


class _Time(NamedTuple):
    preposition: str
    words: str
    day: date | None = None


class _AmbiguousError(Exception):
    """Said on a Friday, "this Monday" may lie behind or ahead."""


class Dated(NamedTuple):
    text: str
    # The first exact day that it names.
    day: date | None = None


def resolve_dates(text: str, said_at: datetime | None) -> str:
    return dated(text, said_at).text


def dated(text: str, said_at: datetime | None) -> Dated:
    """Make relative dates last, counting from the speaker's own day.

    In English a day becomes its ISO form, and a vaguer phrase stays as vague: "last week" becomes
    "the week before 2023-05-24". In other languages the date follows the phrase, in brackets.
    """
    if said_at is None or not MINYEAR + 1000 < said_at.year < MAXYEAR - 1000:
        return Dated(text)
    today = said_at.date()
    rewritten = {found.start(): _rewrite(found, today) for found in _RELATIVE.finditer(text)}
    text = _RELATIVE.sub(lambda found: rewritten[found.start()].text, text)
    days = [each.day for each in rewritten.values() if each.day]
    named = list(relative_times_in(text, today))
    for end, day, unit in reversed(named):
        text = f"{text[:end]} ({day.strftime(_FORMS[unit])}){text[end:]}"
    days += [each.day for each in named if each.unit == "day"]
    return Dated(text, days[0] if days else None)


def _rewrite(found: re.Match[str], today: date) -> Dated:
    if not found["phrase"]:
        return Dated(found[0])
    before = found.string[max(0, found.start() - 12) : found.start()]
    opens = _OPENS_SENTENCE.search(before)
    is_title = found[0].istitle() and not opens
    if is_title or (found["step"] and _DETERMINER.search(before)):
        return Dated(found[0])
    try:
        preposition, when, day = _resolve(found, today, exact=not _INEXACT.search(before))
    except _AmbiguousError:
        return Dated(found[0])
    if preposition and not (
        _PREPOSITION.search(before) or _IS_SUBJECT.match(found.string, found.end())
    ):
        when = f"{preposition} {when}"
    return Dated(when[0].upper() + when[1:] if found[0][0].isupper() else when, day)


def _resolve(found: re.Match[str], today: date, *, exact: bool) -> _Time:
    if found["day"]:
        day = day_named(_DAYS[found["day"].lower()], ENGLISH, today)
        when = f"the {found['part'].lower()} of {day}" if found["part"] else str(day)
        return _Time("on", when, day)
    if found["step"]:
        return _period(found["period"].lower(), _STEPS[found["step"].lower()], today)
    if not found["count"]:
        return _Time("", f"a few days before {today}")
    past, unit = found["way"].lower() == "ago", found["unit"].lower()
    span = found.string[found.start() : found.start("way") - 1]
    relative = f"{span} {'before' if past else 'after'} {today}"
    is_counted = exact and unit != "weekend" and re.fullmatch(_COUNT, found["count"].lower())
    if not (
        is_counted and (day := day_named(f"{span} ago" if past else f"in {span}", ENGLISH, today))
    ):
        return _Time("", relative)
    if unit == "day" or found["to_the_day"]:
        return _Time("on", str(day), day)
    about = {"month": f" (about {_month(day, 0)})", "year": f" (about {day.year})"}
    return _Time("", relative + about.get(unit, ""))


def _period(period: str, step: int, today: date) -> _Time:
    relation = {-1: "before", 0: "of", 1: "after"}[step]
    if period == "year":
        return _Time("in", str(today.year + step))
    if period == "month":
        return _Time("in", _month(today, step))
    if period in _DAY_PART.split("|"):
        day = today + timedelta(step)
        return _Time("on", f"the {period} of {day}", day)
    for number, name in enumerate(WEEKDAYS):
        if name.lower().startswith(period):
            day = today + timedelta(_distance(today.weekday(), number, step, 7))
            return _Time("on", f"{name} {day}", day)
    if period.title() in MONTHS:
        number = MONTHS.index(period.title()) + 1
        return _Time("in", _month(today, _distance(today.month, number, step, 12)))
    # A season's months depend on the hemisphere, and a week's first day on the country.
    return _Time("", f"the {period} {relation} {today}")


def _distance(now: int, wanted: int, step: int, cycle: int) -> int:
    """The steps round a week or a year to the last, the current or the next `wanted`."""
    if step == 0:
        if wanted < now:
            raise _AmbiguousError
        return wanted - now
    return steps_round(now, wanted, step, cycle)


def _month(today: date, step: int) -> str:
    year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
    return f"{MONTHS[month]} {year}"
