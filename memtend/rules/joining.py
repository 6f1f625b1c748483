"""Whether two pieces with one id are of one conversation."""

import re
from collections.abc import Hashable, Sequence, Set
from datetime import datetime, timedelta
from typing import NamedTuple

# Exports often number their conversations from 1, so such an id proves little by itself.
_COUNTER = re.compile(r"\d{1,4}")
_PAUSE = timedelta(hours=1)


class Earlier(NamedTuple):
    subject: str | None
    marks: Set[Hashable]
    ended: datetime | None


class Later(NamedTuple):
    subject: str | None
    # The marks of what the user said.
    said: Set[Hashable]
    began: datetime | None


def continued(conversation_id: str, later: Later, earlier: Sequence[Earlier]) -> int | None:
    """The index of the one that a piece belongs to. They are given oldest first."""
    fitting = [
        (not later.said.isdisjoint(each.marks), each.subject == later.subject, index)
        for index, each in enumerate(earlier)
        if not _are_two_people(each, later)
        and (not _COUNTER.fullmatch(conversation_id) or _has_more_in_common(each, later))
    ]
    return max(fitting)[-1] if fitting else None


def _are_two_people(earlier: Earlier, later: Later) -> bool:
    """Replies alone may name whoever wrote them, such as a member of staff."""
    return bool(later.said and later.subject and earlier.subject) and (
        later.subject != earlier.subject
    )


def _has_more_in_common(earlier: Earlier, later: Later) -> bool:
    if not later.said.isdisjoint(earlier.marks):
        return True
    if not (earlier.ended and later.began):
        return False
    is_one_person = later.subject is not None and later.subject == earlier.subject
    return is_one_person or timedelta(0) <= later.began - earlier.ended <= _PAUSE
