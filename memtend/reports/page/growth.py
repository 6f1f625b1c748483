"""How large a corpus was on each day, and how fast that is changing."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import linear_regression
from typing import NamedTuple

from memtend.schemas.history import Day

_RECENT_DAYS = 30
# Over fewer days than this, a slope mostly shows the first load.
_FEWEST_DAYS = 7


class Trend(NamedTuple):
    per_day: float
    # The fitted line's value on each of the last days.
    fitted: list[float]


def sizes(days: Sequence[Day]) -> list[int]:
    return list(accumulate(day.change for day in days))


def trend(days: Sequence[Day]) -> Trend | None:
    """The least-squares line through the recent sizes."""
    recent = sizes(days)[-_RECENT_DAYS:]
    if len(recent) < _FEWEST_DAYS:
        return None
    slope, intercept = linear_regression(range(len(recent)), recent)
    return Trend(slope, [intercept + slope * day for day in range(len(recent))])
