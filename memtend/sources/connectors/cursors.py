"""Follow a table by its cursor column: whether it has news, and which rows to read for it.

No row is remembered here. A read starts a look-back before the value that was reached, and takes
whole every conversation that has a row from there on. Intake knows which messages it has had.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import sqlalchemy
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.types import NullType

from memtend.schemas.reading import Position, ReadOptions
from memtend.sources.connectors.database import Database
from memtend.sources.connectors.urls import SourceError
from memtend.sources.decoding.columns import fold, match_columns
from memtend.sources.input_file import Record

_LOOK_BACK_MINUTES = 60
_LOOK_BACK_NUMBERS = 1000
_A_CENTURY = 100 * 365 * 24 * 60
_ROWS_A_PAGE = 20_000
# The longest list after IN that every database takes.
_CONVERSATIONS_A_QUERY = 1000
# No zone is further ahead of UTC, so a time without a zone may be this far ahead of ours.
_FURTHEST_ZONE = timedelta(hours=14)

Condition = ColumnElement[bool]


class RowPage(NamedTuple):
    rows: Iterator[Record]
    # Where the table stands once these rows are stored.
    position: Position


class FollowedTable:
    def __init__(self, database: Database, name: str, options: ReadOptions) -> None:
        self.database, self._look_back = database, options.look_back
        self._table = database.table(name)
        names = self._table.c.keys()
        cursor = {fold(each): each for each in names}.get(fold(options.cursor or ""))
        if not cursor:
            cause = "its table has no such cursor column; correct --cursor"
            raise SourceError(database.name, cause, f"found: {', '.join(names)}")
        self._cursor = self._table.c[cursor]
        key = match_columns(names, options).get("conversation")
        self._conversation = self._table.c[key] if key else None

    def has_news(self, stored: Position | None) -> bool:
        return stored is None or stored != self._standing(self._newest())

    def pages(self, stored: Position | None) -> Iterator[RowPage]:
        newest = self._newest()
        # Taken before any row is read, so a row that comes meanwhile is news the next time.
        end = self._standing(newest)
        if stored == end:
            return
        position = Position(reached=stored.reached if stored else None)
        start = self._start(position, newest)
        after = self._cursor >= _bound(start) if start is not None else self._cursor.is_not(None)
        read: set[object] = set()
        while True:
            edge = self._value(self._cursor, after, offset=_ROWS_A_PAGE)
            is_last = edge is None or newest is None or edge >= newest
            # A row with no cursor value could be of any age, so each read takes it.
            within = (
                after | self._cursor.is_(None)
                if is_last
                else after & (self._cursor <= _bound(edge))
            )
            *earlier, last = self._conditions(within, read)
            yield from (RowPage(self._rows(each), position) for each in earlier)
            position = end if is_last else Position(reached=str(edge))
            yield RowPage(self._rows(last), position)
            if is_last:
                return
            after = self._cursor > _bound(edge)

    def _conditions(self, within: Condition, read: set[object]) -> list[Condition]:
        """For the rows of the conversations in a range, but for those that have been read."""
        key = self._conversation
        if key is None:
            return [within]
        found = self.database.values(select(key).where(within).distinct())
        new = [each for each in found if each is not None and each not in read]
        read.update(new)
        conditions: list[Condition] = [
            key.in_([_bound(each) for each in new[start : start + _CONVERSATIONS_A_QUERY]])
            for start in range(0, len(new), _CONVERSATIONS_A_QUERY)
        ]
        if None in found:
            conditions.append(key.is_(None) & within)
        return conditions or [sqlalchemy.false()]

    def _rows(self, condition: Condition) -> Iterator[Record]:
        name = self._cursor.name
        query = select(self._table).where(condition).order_by(self._cursor)
        return (Record(f"{name} {row[name]}", row) for row in self.database.stream(query))

    def _newest(self) -> Any:
        """One row dated years ahead must not put all later ones behind the cursor."""
        newest = self._value(self._cursor.desc(), self._cursor.is_not(None))
        if newest is None or isinstance(newest, int | float | Decimal):
            return newest
        if not (moment := _as_time(newest)):
            cause = "its cursor is neither a number nor a time; name another with --cursor"
            raise SourceError(self.database.name, cause)
        now = datetime.now(UTC)
        now = (
            now.astimezone(moment.tzinfo)
            if moment.tzinfo
            else (now + _FURTHEST_ZONE).replace(tzinfo=None)
        )
        if moment <= now:
            return newest
        latest = self._value(self._cursor.desc(), self._cursor <= _bound(_like(newest, now)))
        return newest if latest is None else latest

    def _standing(self, newest: Any) -> Position:
        """A late row changes no maximum, but it does change the count within the look-back."""
        conditions: list[Condition] = [self._cursor.is_(None)]
        if newest is not None:
            conditions.append(self._cursor >= _bound(self._before(newest)))
        count = select(func.count()).select_from(self._table)
        recent = sum(self.database.values(count.where(each))[0] for each in conditions)
        return Position(reached=None if newest is None else str(newest), recent_rows=recent)

    def _start(self, position: Position, newest: Any) -> Any:
        """None is the very start, also for a table that has been emptied and counts anew."""
        if position.reached is None or newest is None:
            return None
        parse = getattr(type(newest), "fromisoformat", type(newest))
        with suppress(ValueError, TypeError, ArithmeticError):
            start = self._before(parse(position.reached))
            return start if start <= newest else None
        return None

    def _before(self, value: Any) -> Any:
        if moment := _as_time(value):
            minutes = _LOOK_BACK_MINUTES if self._look_back is None else self._look_back
            return _like(value, moment - timedelta(minutes=min(minutes, _A_CENTURY)))
        return value - math.ceil(_LOOK_BACK_NUMBERS if self._look_back is None else self._look_back)

    def _value(self, order: ColumnElement[Any], condition: Condition, offset: int = 0) -> Any:
        query = select(self._cursor).where(condition).order_by(order).limit(1).offset(offset)
        return next(iter(self.database.values(query)), None)


def _bound(value: object) -> ColumnElement[Any]:
    """With no cast, which could differ from the column's type and so lose its index."""
    return sqlalchemy.bindparam(None, value, type_=NullType())


def _as_time(value: object) -> datetime | None:
    """SQLite keeps times as text, which sorts as they do if it starts with year, month and day."""
    if isinstance(value, date) or (isinstance(value, str) and value[4:5] == value[7:8] == "-"):
        with suppress(ValueError):
            return datetime.fromisoformat(str(value))
    return None


def _like(model: object, moment: datetime) -> object:
    """A time in the form of the cursor's own values."""
    if isinstance(model, str):
        return moment.isoformat(model[10:11] or " ", "seconds")[: min(len(model), 16)]
    return moment if isinstance(model, datetime) else moment.date()
