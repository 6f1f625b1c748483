"""Stream the rows of CSV and TSV as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from memtend.schemas.reading import ReadOptions
from memtend.sources import limits
from memtend.sources.connectors.files import InputStream
from memtend.sources.decoding.columns import holds_messages, match_columns
from memtend.sources.input_file import BrokenRecordError, Record

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 30


@dataclass(frozen=True)
class Header:
    lines_above: int
    delimiter: str
    names: list[str]


def find_header(head: str, options: ReadOptions) -> Header | None:
    """The first line that names a message table's columns, or else the nearest thing to one."""
    candidates = []
    for above, line in enumerate(islice(io.StringIO(head, newline=None), _MAX_TITLE_LINES)):
        for delimiter in _DELIMITERS:
            names = _names(line, delimiter)
            if holds_messages(names, options) and (len(names) > 1 or _alone(head, line)):
                return Header(above, delimiter, names)
            known = len(match_columns(names, options))
            if len(names) > 2 or (len(names) == 2 and known):
                candidates.append((known, Header(above, delimiter, names)))
    known, header = max(candidates, key=lambda pair: pair[0], default=(0, None))
    # A sentence has commas too, but no line of short names under no title.
    if header and not known and (header.lines_above or max(map(len, header.names)) > 30):
        return None
    return header


def _alone(head: str, line: str) -> bool:
    """Whether a one-word line heads a column of JSON, rather than being a title."""
    return head.partition(line.strip())[2].lstrip().startswith(('"[', "["))


def _names(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def delimited_records(document: InputStream, header: Header, encoding: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_CHARS))
    text = io.TextIOWrapper(io.BufferedReader(document), encoding=encoding)
    taken: list[str] = []

    def lines() -> Iterator[str]:
        while line := text.readline(limits.MAX_RECORD_CHARS + 1):
            if len(line) > limits.MAX_RECORD_CHARS:
                raise BrokenRecordError(limits.record_too_large())
            taken.append(line)
            yield line

    feed = lines()
    *_, first = islice(feed, header.lines_above + 1)
    padded = f"{header.delimiter} " in first
    rows = csv.reader(feed, delimiter=header.delimiter, strict=True, skipinitialspace=padded)
    number = 1
    while True:
        number += len(taken)
        taken.clear()
        try:
            yield from _row(next(rows), header, number)
        except StopIteration:
            return
        except csv.Error:
            yield from _badly_quoted(taken, header, number)
        except BrokenRecordError as error:
            yield Record(f"line {number} onwards", {}, str(error))
            return


def _badly_quoted(lines: list[str], header: Header, number: int) -> Iterator[Record]:
    rows = [line.rstrip("\n").split(header.delimiter) for line in lines]
    # Much TSV is written with no quoting, so a quote in it is only a quote.
    if header.delimiter == "\t" and all(len(cells) == len(header.names) for cells in rows):
        for offset, cells in enumerate(rows):
            yield from _row(cells, header, number + offset)
        return
    position = f"lines {number} to {number + len(lines) - 1}" if lines[1:] else f"line {number}"
    yield Record(position, {}, 'a quote is not closed, or not doubled ("") inside a cell')


def _row(cells: list[str], header: Header, number: int) -> Iterator[Record]:
    names = header.names
    bare = [cell.strip(" \t\n\ufeff\x1a") for cell in cells]
    if not any(bare) or bare == names:
        return
    if any(bare[len(names) :]):
        reason = f"it has {len(cells)} cells under {len(names)} column names; quote its text"
        yield Record(f"line {number}", {}, reason)
        return
    fields: dict[str, str | None] = {}
    for index, name in enumerate(names):
        if name:
            fields.setdefault(name, cells[index] if index < len(cells) else None)
    yield Record(f"line {number}", fields)
