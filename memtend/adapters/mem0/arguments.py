"""Reading the arguments of mem0's calls, and refusing those that have no meaning here."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from memtend.errors import InputError
from memtend.sources.formats.mem0 import IDS, end_of, subject_of

_ONLY_EQUALITY = 'A filter can only ask for equal values, as in {"user_id": "u7", "topic": "food"}.'


class BadArgumentError(InputError, ValueError):
    """Programs written for mem0 catch ValueError."""


class UnsupportedError(InputError, NotImplementedError):
    def __init__(self, what: str, way_out: str = "Leave it out.") -> None:
        super().__init__(f"memtend does not support mem0's {what}. {way_out}")


class IdsAndLabels(NamedTuple):
    """Whose memories a call is about, and the metadata that they have."""

    subject: str
    labels: dict[str, Any]
    has_user: bool


def selection(ids: Mapping[str, object], metadata: Mapping[str, Any] | None = None) -> IdsAndLabels:
    named = {key: str(ids[key]).strip() for key in IDS if ids.get(key) is not None}
    if blank := [key for key, value in named.items() if not value]:
        raise BadArgumentError(f"{blank[0]} is empty. Give an id, or leave it out.")
    if not (subject := subject_of(named)):
        raise BadArgumentError(f"Give at least one of: {', '.join(IDS)}.")
    has_user = named.pop("user_id", None) is not None
    return IdsAndLabels(subject, without_ids(metadata or {}) | named, has_user)


def filtered(filters: Mapping[str, Any] | None, others: Mapping[str, object]) -> IdsAndLabels:
    for name in others:
        hint = f"Give it as filters={{{name!r}: ...}}." if name in IDS else "Leave it out."
        raise BadArgumentError(f"{name} is not an argument of this call. {hint}")
    wanted = _equalities(filters or {})
    return selection(wanted, wanted)


def _equalities(filters: Mapping[str, Any]) -> dict[str, Any]:
    wanted: dict[str, Any] = {}
    for key, value in filters.items():
        if key == "AND" and isinstance(value, list):
            parts = list(map(_equalities, value))
        elif isinstance(value, Mapping) and value.keys() == {"eq"}:
            parts = [{key: value["eq"]}]
        elif isinstance(value, Mapping | list | tuple) or value == "*":
            raise UnsupportedError(f"operators in the filter on {key!r}", _ONLY_EQUALITY)
        else:
            parts = [{key: value}]
        for name, each in (entry for part in parts for entry in part.items()):
            if wanted.setdefault(name, each) != each:
                raise BadArgumentError(f"The filter gives {name!r} two values. Give one.")
    return wanted


def without_ids(metadata: Mapping[str, Any]) -> dict[str, Any]:
    """As in mem0, metadata cannot change whose a memory is."""
    return {key: value for key, value in metadata.items() if key not in IDS}


def expiry(day: object) -> datetime | None:
    if day is None:
        return None
    try:
        return end_of(day if isinstance(day, date) else date.fromisoformat(str(day)))
    except ValueError:
        raise BadArgumentError("Write expiration_date as 2026-03-04.") from None


def checked_top_k(top_k: int) -> int:
    if not isinstance(top_k, int) or top_k < 0:
        raise BadArgumentError(f"top_k is {top_k!r}. Give a whole number, 0 or more.")
    return top_k


def refuse(**arguments: object) -> None:
    for name, value in arguments.items():
        if value not in (None, False):
            raise UnsupportedError(f"`{name}`")
