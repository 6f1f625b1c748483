"""Tables with a row for each message, or for each conversation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from memtend.errors import InputError
from memtend.schemas.conversation import Conversation
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.columns import fold, match_columns, require_columns
from memtend.sources.decoding.groups import Groups
from memtend.sources.decoding.times import NO_VALUE
from memtend.sources.decoding.values import as_label, as_objects, decoded
from memtend.sources.formats import native
from memtend.sources.formats.messages import RawMessage, assemble, known_role, read_message
from memtend.sources.input_file import (
    BrokenRecordError,
    Fields,
    Format,
    InputFile,
    Record,
    one_by_one,
)

# JSON rows may leave out keys, so the columns are those of this many rows.
_ROWS_FOR_COLUMNS = 100
# One empty cell makes pandas write a column of ids as 41.0, 42.0.
_WHOLE_NUMBER = re.compile(r"(\d+)\.0")
_DIGITS = re.compile(r"(\d{1,18})")


class _TableRow(NamedTuple):
    turns: list[RawMessage]
    order: float | None
    subject: str | None
    project: str | None

    @property
    def time(self) -> datetime | None:
        return self.turns[0].timestamp


def recognises(fields: Fields, options: ReadOptions) -> bool:
    columns = match_columns(fields, options)
    if "role" in columns and "content" in columns:
        # Much that is no chat has an author and a body.
        return fold(columns["role"]) == "role" or bool(known_role(fields[columns["role"]], options))
    return "messages" in columns and bool(as_objects(decoded(fields[columns["messages"]])))


def read(records: Iterable[Record], source: InputFile) -> Iterator[Conversation]:
    rows = source.sound(records)
    first = list(islice(rows, _ROWS_FOR_COLUMNS))
    if not first:
        return
    # A saved history opens with what looks like a row: a role and a content.
    if any(native.is_responses_item(row.fields, source.options) for row in first):
        yield from native.read(chain(first, rows), source)
        return
    names = list(dict.fromkeys(name for row in first for name in row.fields))
    columns = require_columns(source.name, names, source.options)
    if "subject" not in columns:
        source.note(
            "has no subject column, so erasure by person will not work for it. "
            "Name one with --column subject=NAME."
        )
    # A spreadsheet often has the day in one column and the time of day in the next.
    split = {fold(name): name for name in names}
    day = split.get("date") if fold(columns.get("timestamp", "")) == "time" else None
    mapped = (row._replace(fields=_mapped(row.fields, columns, day)) for row in chain(first, rows))
    if "messages" in columns:
        yield from one_by_one(_whole_conversation)(mapped, source)
        return
    groups: Groups[tuple[str, Fields]] = Groups()
    with groups:
        _gather(mapped, groups, source)
        for key in groups:
            yield from _conversations(key, groups.rows(key), source)


def _mapped(row: Fields, columns: dict[str, str], day: str | None) -> dict[str, Any]:
    fields = {field: row.get(name) for field, name in columns.items()}
    if day and row.get(day) and len(str(fields["timestamp"])) < len("2026-03-02 09:14"):
        fields["timestamp"] = f"{row[day]} {fields['timestamp'] or ''}"
    for field in fields.keys() & {"subject", "project", "id", "name", "tool_call_id"}:
        if str(fields[field]).strip().lower() in NO_VALUE:
            fields[field] = None
    for field in fields.keys() & {"conversation", "subject", "id"}:
        if whole := _WHOLE_NUMBER.fullmatch(str(fields[field])):
            fields[field] = whole[1]
    return fields


def _whole_conversation(fields: Fields, source: InputFile) -> Conversation | None:
    given_id = fields.get("conversation", fields.get("id"))
    return native.parse({**fields, "id": given_id}, source)


def _gather(rows: Iterable[Record], groups: Groups[tuple[str, Fields]], source: InputFile) -> None:
    """See the whole table before any of it is used, so that a wrong setting costs nothing."""
    unknown_roles: Counter[str] = Counter()
    for position, fields, *_ in rows:
        if all(value in (None, "") for value in fields.values()):
            continue
        with source.at(position):
            key = as_label(fields.get("conversation"))
            if key is None and "conversation" in fields:
                raise BrokenRecordError("it has no conversation id")
            if not known_role(fields["role"], source.options) and (
                role := as_label(fields["role"])
            ):
                unknown_roles[role] += 1
            source.calendar.observe(fields.get("timestamp"))
            groups.add(key, (position, fields))
    # Once is a slip. More is a speaker, without whom conversations would be read by halves.
    if speakers := [role[:30] for role, count in unknown_roles.most_common(5) if count > 1]:
        raise InputError(
            f"{source.name} has roles that are not known: {', '.join(speakers)}. Map each, as in "
            f"--role '{speakers[0]}=user' (or assistant, system, tool), "
            "or name another column with --column role=NAME."
        )


def _conversations(
    key: str | None, given: Iterable[tuple[str, Fields]], source: InputFile
) -> Iterator[Conversation]:
    rows = []
    for position, fields in given:
        with source.at(position):
            turns = read_message(fields, source)
            subject, project = as_label(fields.get("subject")), as_label(fields.get("project"))
            rows.append(_TableRow(turns, _number(fields.get("order")), subject, project))
    for subject, its_rows in _by_subject(_in_order(rows)).items():
        project = next((row.project for row in its_rows if row.project), None)
        yield assemble((turn for row in its_rows for turn in row.turns), key, subject, project)


def _by_subject(rows: list[_TableRow]) -> dict[str | None, list[_TableRow]]:
    """Two people's words never share a conversation. A reply goes with whom it follows."""
    people = [row.subject for row in rows if row.subject and row.turns[0].role == "user"]
    current = next(chain(people, (row.subject for row in rows if row.subject)), None)
    known = set(people)
    split: dict[str | None, list[_TableRow]] = {}
    for row in rows:
        current = row.subject if row.subject in known else current
        split.setdefault(current, []).append(row)
    return split


def _number(value: object) -> float | None:
    try:
        return float(as_label(value) or "")
    except ValueError:
        return None


def _in_order(rows: list[_TableRow]) -> list[_TableRow]:
    times = [row.time for row in rows if row.time]
    if times and times[0] > times[-1] and times == sorted(times, reverse=True):
        rows = rows[::-1]  # Newest first, and so too among rows of the same minute.
    if all(row.order is not None for row in rows):
        return sorted(rows, key=lambda row: (row.order, row.time.timestamp() if row.time else 0))
    counted = [_DIGITS.split(row.turns[0].id or "") for row in rows]
    if all(len(parts) == 3 and parts[::2] == counted[0][::2] for parts in counted):
        numbers = [int(parts[1]) for parts in counted]
        rows = [row for _, row in sorted(zip(numbers, rows, strict=True), key=lambda pair: pair[0])]
    # A row with no time stays behind the row before it.
    latest = 0.0
    moments = [latest := row.time.timestamp() if row.time else latest for row in rows]
    return [row for _, row in sorted(zip(moments, rows, strict=True), key=lambda pair: pair[0])]


FORMAT: Format[Conversation] = Format("table", recognises, read)
