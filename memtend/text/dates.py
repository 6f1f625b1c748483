"""Turning "yesterday" and its kin into dates that stay true when they are read years later."""

import re
from datetime import date, datetime, timedelta

# Spelt out because the standard library's names follow the process's locale.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {"a": 1, "an": 1} | {word: value for value, word in enumerate(_NUMBERS, 1)}
_DAYS = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "today": 0,
    "tonight": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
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
          | {"|".join(_WEEKDAYS)} | tues|thurs|fri | (?-i:{"|".join(MONTHS)}))
      | (?P<count>{_COUNT}|(?:a\ )?(?:few|couple(?:\ of)?)|several|some|many|[a-z]{{3,6}}(?:teen|ty)
          |eleven|twelve)\ (?P<unit>day|week|weekend|month|year)s?\ (?P<way>ago|from\ now)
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


class _AmbiguousError(Exception):
    """Said on a Friday, "this Monday" may lie behind or ahead."""


def resolve_dates(text: str, said_at: datetime | None) -> str:
    """Rewrite English relative dates, counting from when the text was said.

    A day becomes its ISO form. A vaguer phrase stays as vague: "last week" becomes "the week
    before 2023-05-24".
    """
    if said_at is None:
        return text
    today = said_at.date()
    return _RELATIVE.sub(lambda found: _rewrite(found, today), text)


def _rewrite(found: re.Match[str], today: date) -> str:
    if not found["phrase"]:
        return found[0]
    before = found.string[max(0, found.start() - 12) : found.start()]
    opens = _OPENS_SENTENCE.search(before)
    is_title = found[0].istitle() and not opens
    if is_title or (found["step"] and _DETERMINER.search(before)):
        return found[0]
    try:
        preposition, when = _resolve(found, today, exact=not _INEXACT.search(before))
    except (OverflowError, _AmbiguousError):
        return found[0]
    if preposition and not (
        _PREPOSITION.search(before) or _IS_SUBJECT.match(found.string, found.end())
    ):
        when = f"{preposition} {when}"
    return when[0].upper() + when[1:] if found[0][0].isupper() else when


def _resolve(found: re.Match[str], today: date, *, exact: bool) -> tuple[str, str]:
    """The time that a phrase means, and the preposition that goes before it."""
    if found["day"]:
        day = today + timedelta(_DAYS[found["day"].lower()])
        return "on", f"the {found['part'].lower()} of {day}" if found["part"] else str(day)
    if found["step"]:
        return _period(found["period"].lower(), _STEPS[found["step"].lower()], today)
    if not found["count"]:
        return "", f"a few days before {today}"
    past, count = found["way"].lower() == "ago", found["count"].lower()
    span = found[0][: -len(found["way"]) - 1]
    relative = f"{span} {'before' if past else 'after'}"
    number = int(count) if count.isdecimal() else _COUNTS.get(count)
    if number is not None and exact:
        step = -number if past else number
        match found["unit"].lower():
            case "day":
                return "on", str(today + timedelta(step))
            case "month":
                return "", f"{relative} {today} (about {_month(today, step)})"
            case "year":
                return "", f"{relative} {today} (about {today.year + step})"
    return "", f"{relative} {today}"


def _period(period: str, step: int, today: date) -> tuple[str, str]:
    relation = {-1: "before", 0: "of", 1: "after"}[step]
    if period == "year":
        return "in", str(today.year + step)
    if period == "month":
        return "in", _month(today, step)
    if period in _DAY_PART.split("|"):
        return "on", f"the {period} of {today + timedelta(step)}"
    for number, name in enumerate(_WEEKDAYS):
        if name.lower().startswith(period):
            return "on", f"{name} {today + timedelta(_distance(today.weekday(), number, step, 7))}"
    if period.title() in MONTHS:
        number = MONTHS.index(period.title()) + 1
        return "in", _month(today, _distance(today.month, number, step, 12))
    # A season's months depend on the hemisphere, and a week's first day on the country.
    return "", f"the {period} {relation} {today}"


def _distance(now: int, wanted: int, step: int, cycle: int) -> int:
    """The steps round a week or a year to the last, the current or the next `wanted`."""
    if step == 0:
        if wanted < now:
            raise _AmbiguousError
        return wanted - now
    return step * ((step * (wanted - now)) % cycle or cycle)


def _month(today: date, step: int) -> str:
    year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
    return f"{MONTHS[month]} {year}"
