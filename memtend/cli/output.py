"""Printing for people and for programs."""

import re
from collections.abc import Iterable, Sequence

from pydantic_core import to_json
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

# Markup is off because most of what is printed is users' text.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)

_NARROWEST_COLUMN = 15
_UNBOUNDED = 100_000
_TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _TERMINAL_CONTROLS.sub("\ufffd", text)


def harmless_json(text: str) -> str:
    """The same value. JSON escapes only the lower controls by itself."""
    return _TERMINAL_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def plain(value: object, style: str = "") -> Text:
    return Text(harmless("" if value is None else str(value)), style)


def print_json(value: object) -> None:
    encoded = to_json(value, indent=2, fallback=str, inf_nan_mode="null", bytes_mode="hex")
    print(harmless_json(encoded.decode()))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(plain(column), overflow="fold")
    for row in rows:
        table.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    # A pipe has no width to fold to, and a terminal too narrow for the columns is better scrolled.
    roomy = out.is_terminal and out.width >= _NARROWEST_COLUMN * len(columns)
    if not roomy:
        table.width = out.measure(table, options=out.options.update_width(_UNBOUNDED)).maximum
    out.print(table, crop=False)


def warn(message: object) -> None:
    err.print(plain(message, "yellow"), soft_wrap=True)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
