"""Long lists, a page at a time."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from memtend.store.connection import Model
from memtend.store.database import Transaction

PAGE_SIZE = 50

Row = TypeVar("Row")


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    number: int
    total: int

    @classmethod
    def of(cls, rows: list[Row], number: int) -> "Page[Row]":
        number = min(number, _last_page(len(rows)))
        return cls(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, len(rows))

    @property
    def last(self) -> int:
        return _last_page(self.total)


def page_of(
    tx: Transaction, model: type[Model], query: str, number: int, /, **values: object
) -> Page[Model]:
    total = tx.value(f"SELECT count(*) FROM ({query})", **values)
    number = min(number, _last_page(total))
    window = f"{query} LIMIT {PAGE_SIZE} OFFSET {(number - 1) * PAGE_SIZE}"
    return Page(tx.models(model, window, **values) if total else [], number, total)


def _last_page(total: int) -> int:
    return max(1, -(-total // PAGE_SIZE))
