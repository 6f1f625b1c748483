"""The time that a recall asks about."""

from contextlib import suppress
from datetime import date, datetime, time

from memtend.errors import InputError
from memtend.schemas.base import in_utc


def day_or_moment(text: str) -> date:
    for form in (date, datetime):
        with suppress(ValueError):
            return form.fromisoformat(text)
    raise InputError(f"Write the date as 2026-03-04 or 2026-03-04T09:30, not {text!r}.")


def last_moment(day: date) -> datetime:
    return in_utc(day if isinstance(day, datetime) else datetime.combine(day, time.max))
