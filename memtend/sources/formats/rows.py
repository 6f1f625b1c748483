"""Put the rows of one conversation id in order, from however many tables they come."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

from memtend.rules.joining import Earlier, Later, continued
from memtend.schemas.base import in_utc
from memtend.schemas.conversation import Conversation, Role
from memtend.sources.formats.messages import RawMessage
from memtend.sources.formats.pieces import assemble_piece, marks_of

_DIGITS = re.compile(r"(\d{1,18})")
_UNKNOWN = datetime.max.replace(tzinfo=UTC)


class TableRow(NamedTuple):
    turns: list[RawMessage]
    order: float | None
    subject: str | None
    project: str | None

    @property
    def time(self) -> datetime | None:
        return self.turns[0].timestamp

    @property
    def is_the_users(self) -> bool:
        return self.turns[0].role is Role.USER


class RowRun(NamedTuple):
    """What one table holds of one person's conversation, in order."""

    id: str | None
    subject: str | None
    rows: list[TableRow]

    @property
    def times(self) -> list[datetime]:
        return [in_utc(row.time) for row in self.rows if row.time]

    def conversation(self) -> Conversation:
        turns = [turn for row in self.rows for turn in row.turns]
        marks = marks_of(sign for row in self.rows for sign in _signs(row))
        project = next((row.project for row in self.rows if row.project), None)
        return assemble_piece(turns, marks, self.id, self.subject, project)


def runs_of(key: str | None, rows: list[TableRow]) -> list[RowRun]:
    """Two people's words never share a conversation. A reply goes with whom it follows."""
    rows = _in_order(rows)
    people = [row.subject for row in rows if row.subject and row.is_the_users]
    current = next(chain(people, (row.subject for row in rows if row.subject)), None)
    known = set(people)
    split: dict[str | None, list[TableRow]] = {}
    for row in rows:
        current = row.subject if row.subject in known else current
        split.setdefault(current, []).append(row)
    return [RowRun(key, subject, its_rows) for subject, its_rows in split.items()]


@dataclass
class _Joined:
    # Whom its rows name, and whom those that the user wrote do.
    named: str | None = None
    person: str | None = None
    ended: datetime | None = None
    rows: dict[bytes, TableRow] = field(default_factory=dict)
    tables: int = 0


def joined(key: str, given: Iterable[RowRun]) -> Iterator[Conversation]:
    """A row that two tables both hold counts once."""
    runs = sorted(given, key=lambda run: min(run.times, default=_UNKNOWN))
    if len(runs) == 1:
        yield runs[0].conversation()
        return
    found: list[_Joined] = []
    for run in runs:
        marks = marks_of(tuple(_signs(row)) for row in run.rows)
        rows = dict(zip(marks, run.rows, strict=True))
        said = {mark for mark, row in rows.items() if row.is_the_users}
        earlier = [Earlier(each.person, each.rows.keys(), each.ended) for each in found]
        index = continued(key, Later(run.subject, said, min(run.times, default=None)), earlier)
        if index is None:
            found.append(_Joined())
        whole = found[-1 if index is None else index]
        whole.named = whole.named or run.subject
        whole.person = whole.person or (run.subject if said else None)
        whole.ended = max(filter(None, (whole.ended, *run.times)), default=None)
        whole.rows = whole.rows | rows
        whole.tables += 1
    for whole in found:
        together = list(whole.rows.values())
        if whole.tables > 1:
            together = _in_order(together, restarts=_counts_anew(together))
        yield RowRun(key, whole.person or whole.named, together).conversation()


def _signs(row: TableRow) -> Iterator[tuple[object, ...]]:
    """A row's place tells a second "yes" from the first. Exports differ in parts of a second."""
    place = int(row.time.timestamp()) if row.time else row.turns[0].id or row.order
    for turn in row.turns:
        calls = tuple((call.name, call.arguments) for call in turn.calls)
        yield place, turn.role.value, turn.content, calls


def _counts_anew(rows: list[TableRow]) -> bool:
    numbers = [row.turns[0].id if row.order is None else row.order for row in rows]
    return len(set(numbers)) < len(numbers)


def _in_order(rows: list[TableRow], *, restarts: bool = False) -> list[TableRow]:
    times = [row.time for row in rows if row.time]
    if times and times[0] > times[-1] and times == sorted(times, reverse=True):
        rows = rows[::-1]  # Newest first, and so too among rows of the same minute.
    if not restarts and all(row.order is not None for row in rows):
        return sorted(rows, key=lambda row: (row.order, row.time.timestamp() if row.time else 0))
    counted = [_DIGITS.split(row.turns[0].id or "") for row in rows]
    if not restarts and all(len(parts) == 3 and parts[::2] == counted[0][::2] for parts in counted):
        numbers = [int(parts[1]) for parts in counted]
        rows = [row for _, row in sorted(zip(numbers, rows, strict=True), key=lambda pair: pair[0])]
    # A row with no time stays behind the row before it.
    latest = 0.0
    moments = [latest := row.time.timestamp() if row.time else latest for row in rows]
    return [row for _, row in sorted(zip(moments, rows, strict=True), key=lambda pair: pair[0])]
