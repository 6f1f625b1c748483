"""Read times as people and programs write them, without guessing between day and month."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from memtend.errors import InputError
from memtend.schemas.base import in_utc, with_zone

# What exports put in a cell that has no value.
NO_VALUE = frozenset({"", "-", "null", "none", "nan", "nat", "n/a", "#n/a", "\\n"})

_NUMBER = re.compile(r"\d{1,20}([.,]\d+)?([eE]\+?\d{1,2})?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
# dateutil reads GMT+2 the POSIX way, as two hours behind. People mean ahead.
_ZONE_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([A-Za-z ]+\)$")
_ZONE_HOURS = {
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "AEST": 10,
    "AEDT": 11,
}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class Calendar:
    """The times of one file. A date such as 25/03/2026 settles the order for the others."""

    def __init__(self, pattern: str | None = None) -> None:
        self._pattern = pattern
        self._day_first: set[bool] = set()
        if pattern and "%d" in pattern and "%m" in pattern:
            self._day_first.add(pattern.index("%d") < pattern.index("%m"))

    def observe(self, value: object) -> None:
        if not self._pattern and isinstance(value, str) and (found := _DAY_AND_MONTH.search(value)):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                self._day_first.add(first > 12)

    def read(self, value: object) -> datetime | None:
        """Raises ValueError for what is no time, and InputError for what could be two."""
        try:
            moment = self._read(value)
            # A time that UTC cannot hold fails here, and not when it is stored.
            return with_zone(moment) if moment and in_utc(moment) else None
        except ArithmeticError:
            raise ValueError("out of range") from None

    def read_or_none(self, value: object) -> datetime | None:
        """For logs that a program wrote, where a bad time should not cost the message."""
        try:
            return self.read(value)
        except ValueError:
            return None

    def _read(self, value: object) -> datetime | None:
        if isinstance(value, datetime):
            return value
        if not isinstance(value, str | int | float | Decimal | date | None):
            raise ValueError("not a time")
        text = str(value).strip()
        if text.lower() in NO_VALUE:
            return None
        if self._pattern:
            with suppress(ValueError, re.error):
                return datetime.strptime(text, self._pattern)  # noqa: DTZ007
        if _NUMBER.fullmatch(text):
            return _from_number(float(text.replace(",", ".")))
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if len(text) > 80:
            raise ValueError("not a time")
        return _from_words(text, day_first=self._is_day_first(text))

    def _is_day_first(self, text: str) -> bool:
        found = _DAY_AND_MONTH.search(text)
        if not found:
            return False
        self.observe(text)
        first, second = int(found[1]), int(found[3])
        if first == second or max(first, second) > 12:
            return first > 12
        if len(self._day_first) == 1:
            return True in self._day_first
        if found[2] == "." and not self._day_first:
            return True  # No country writes month.day.year.
        raise InputError(
            f"in the date {found[0]}, either the day or the month could come first. "
            "Say which with --date-format %d/%m/%Y or --date-format %m/%d/%Y."
        )


def _from_number(number: float) -> datetime | None:
    if number == 0:
        return None
    if 30_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if 1990e4 <= number < 2100e4 or 1990e10 <= number < 2100e10:
        return datetime.strptime(f"{number:.0f}".ljust(14, "0") + "Z", "%Y%m%d%H%M%S%z")
    # Seconds, or milli-, micro- or nanoseconds: only one unit gives a year from 1973 to 2286.
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return _EPOCH + timedelta(seconds=number / per_second)
    raise ValueError("not a time")


def _from_words(text: str, *, day_first: bool) -> datetime:
    from dateutil import parser

    text = _ZONE_BEFORE_OFFSET.sub("", text)
    # dateutil fills gaps from its default, so a whole date is one that two defaults agree on.
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
    )
    if one != other:
        raise ValueError("not a whole date")
    return one


def _zone(name: str | None, offset: int | None) -> int:
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONE_HOURS:
        raise ValueError("unknown time zone")
    return _ZONE_HOURS[name] * 3600
