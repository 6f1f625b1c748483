"""Secrets in rows: a column under a heading, an SQL insert, a Kubernetes Secret's data."""

import re
from collections.abc import Iterator
from itertools import islice

from memtend.privacy.passage import Span
from memtend.privacy.secrets.looks import Look, fits, look_of
from memtend.privacy.secrets.mentions import Key, named_by

_LINE = re.compile(r"[^\r\n]+")
_LONGEST_HEADING = 30
# For each separator, the cells of a line.
_CELLS = {
    "|": re.compile(r"(?:^\s*\|)?+([^|]*+)(?:\||$)"),
    "\t": re.compile(r"([^\t]*+)(?:\t|$)"),
    ";": re.compile(r"([^;]*+)(?:;|$)"),
    ",": re.compile(r"(\"[^\"]*+\"|[^,]*+)(?:,|$)"),
    "  ": re.compile(r"(\S++(?: \S++)*+)"),
}
_INSERT = re.compile(r"\(([\w\s,`\"]{1,400})\)\s*+values\s*+(?=\()", re.IGNORECASE)
_ROW = re.compile(r"[\s,]*+\(((?:'[^']*+'|\([^()]*+\)|[^()'])*+)\)")
_SQL_VALUE = re.compile(r"\s*+((?:'[^']*+'|\([^()]*+\)|[^,'(])++)")
_SECRET_DATA = re.compile(r"^ *+(?:stringData|data): *+\r?\n((?: ++[\w.-]++:.*+\n?)++)", re.M)
_ENTRY = re.compile(r": ++[\"']?([^\s\0\"']{4,})")


def tabled(text: str) -> Iterator[Span]:
    if "\n" in text:
        yield from _columns(text)
        if "kind: Secret" in text:
            for data in _SECRET_DATA.finditer(text):
                entries = _ENTRY.finditer(text, *data.span(1))
                yield from (e.span(1) for e in entries if look_of(e[1]) > Look.TECHNICAL)
    if "VALUES" in text or "values" in text:
        yield from _inserted(text)


def _columns(text: str) -> Iterator[Span]:
    separator, width, keys = "", 0, dict[int, Key]()
    for line in _LINE.finditer(text):
        cells = _cells(line[0], separator) if keys and separator in line[0] else []
        if cells and len(cells) == width:
            for column, key in keys.items():
                yield from _secret_in(text, cells[column], line.start(), key)
            continue
        if keys and not any(map(str.isalnum, line[0])):
            continue  # the rule under the headings
        separator = next((each for each in _CELLS if each in line[0]), "")
        cells = _cells(line[0], separator) if separator else []
        width, keys = len(cells), _keys([cell[1].strip() for cell in cells])
        if separator in "|\t" and width > 1 and list(keys) == [0]:  # | password | value |
            yield from _secret_in(text, cells[1], line.start(), keys[0]._replace(certain=False))


def _cells(line: str, separator: str) -> list[re.Match[str]]:
    return [cell for cell in islice(_CELLS[separator].finditer(line), 64) if cell[0]]


def _keys(headings: list[str]) -> dict[int, Key]:
    """Headings are a few words each, which tells a table from a sentence with commas."""
    if len(headings) < 2 or any(len(each) > _LONGEST_HEADING for each in headings[1:]):
        return {}
    named = (
        (column, named_by(each)) for column, each in enumerate(headings) if each.count(" ") < 3
    )
    return {
        column: key for column, key in named if key and not re.search("[=:(]", headings[column])
    }


def _secret_in(text: str, cell: re.Match[str], offset: int, key: Key) -> Iterator[Span]:
    value = cell[1].strip(" \t`'\"")
    if (
        value
        and "\0" not in value
        and fits(key, value)
        and (" " not in value or "'" in cell[1] or look_of(value.split()[0]) >= Look.NAME)
    ):
        start = offset + cell.start(1) + cell[1].index(value)
        yield start, start + len(value)


def _inserted(text: str) -> Iterator[Span]:
    for insert in _INSERT.finditer(text):
        keys, reached = _keys([name.strip() for name in insert[1].split(",")]), insert.end()
        while keys and (row := _ROW.match(text, reached, reached + 2000)):
            reached = row.end()
            for column, cell in enumerate(_SQL_VALUE.finditer(row[1])):
                if column in keys and cell[1].startswith("'"):
                    yield from _secret_in(text, cell, row.start(1), keys[column])
