"""Tables with a row for each message, or for each conversation."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from memtend.errors import InputError
from memtend.schemas.conversation import Conversation
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.columns import fold, match_columns, require_columns
from memtend.sources.decoding.groups import Groups
from memtend.sources.decoding.times import NO_VALUE
from memtend.sources.decoding.values import as_id, as_label, as_objects, decoded
from memtend.sources.formats import native
from memtend.sources.formats.messages import (
    RawMessage,
    is_message,
    known_role,
    read_message,
    read_time,
)
from memtend.sources.formats.rows import RowRun, TableRow, runs_of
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


def recognises(fields: Fields, options: ReadOptions) -> bool:
    columns = match_columns(fields, options)
    if "role" in columns and "content" in columns:
        # Much that is no chat has an author and a body.
        return fold(columns["role"]) == "role" or bool(known_role(fields[columns["role"]], options))
    if _item_column(columns, [fields]):
        return True
    return "messages" in columns and bool(as_objects(decoded(fields[columns["messages"]])))


def _item_column(columns: dict[str, str], rows: list[Fields]) -> str | None:
    """The column of whole messages as JSON. It may go by a name that text has elsewhere."""
    name = columns.get("item") or ("conversation" in columns and columns.get("content"))
    if name and "role" not in columns and any(is_message(decoded(row.get(name))) for row in rows):
        return name
    return None


def read(records: Iterable[Record], source: InputFile) -> Iterator[Conversation | RowRun]:
    rows = source.sound(records)
    first = list(islice(rows, _ROWS_FOR_COLUMNS))
    if not first:
        return
    # A saved history opens with what looks like a row: a role and a content.
    if any(native.is_responses_item(row.fields, source.options) for row in first):
        yield from native.read(chain(first, rows), source)
        return
    names = list(dict.fromkeys(name for row in first for name in row.fields))
    options = source.options
    if item := _item_column(match_columns(names, options), [row.fields for row in first]):
        options = options.but(columns=options.columns | {"item": item})
    columns = require_columns(source.name, names, options)
    if "subject" not in columns:
        source.note(
            "has no subject column, so erasure by person will not work for it. "
            "Name one with --column subject=NAME."
        )
    # A spreadsheet often has the day in one column and the time of day in the next.
    split = {fold(name): name for name in names}
    day = split.get("date") if fold(columns.get("timestamp", "")) == "time" else None
    rows = chain(first, rows)
    if not columns.keys() & {"conversation", "messages", "item"}:
        spare = [name for name in names if name not in (*columns.values(), day)]
        rows = _as_one_conversation(rows, spare, columns["role"], source)
    mapped = (row._replace(fields=_mapped(row.fields, columns, day)) for row in rows)
    if "messages" in columns:
        yield from one_by_one(_whole_conversation)(mapped, source)
        return
    groups: Groups[tuple[str, Fields]] = Groups()
    with groups:
        _gather(mapped, groups, source)
        for key in groups:
            runs = _runs(key, groups.rows(key), source)
            yield from runs if key else (run.conversation() for run in runs)


def _mapped(row: Fields, columns: dict[str, str], day: str | None) -> dict[str, Any]:
    fields = {field: row.get(name) for field, name in columns.items()}
    if day and row.get(day) and len(str(fields["timestamp"])) < len("2026-03-02 09:14"):
        fields["timestamp"] = f"{row[day]} {fields['timestamp'] or ''}"
    for field in fields.keys() & {"subject", "project", "id", "name", "tool_call_id"}:
        if str(fields[field]).strip().lower() in NO_VALUE:
            fields[field] = None
    for field in fields.keys() & {"conversation", "subject", "id"}:
        if isinstance(fields[field], str):
            fields[field] = as_id(fields[field])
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
            role = as_label(fields.get("role"))
            if role and not known_role(role, source.options):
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


def _runs(key: str | None, given: Iterable[tuple[str, Fields]], source: InputFile) -> list[RowRun]:
    rows = []
    for position, fields in given:
        with source.at(position):
            if turns := _turns(fields, source):
                subject, project = as_label(fields.get("subject")), as_label(fields.get("project"))
                rows.append(TableRow(turns, _number(fields.get("order")), subject, project))
    return runs_of(key, rows) if rows else []


def _turns(fields: Fields, source: InputFile) -> list[RawMessage]:
    if "item" not in fields:
        return read_message(fields, source)
    if not is_message(item := decoded(fields["item"])):
        raise BrokenRecordError("its message is not a JSON object with a role or a type")
    time, given_id = read_time(fields.get("timestamp"), source), as_label(fields.get("id"))
    return [
        turn._replace(id=given_id or turn.id, timestamp=time or turn.timestamp)
        for turn in read_message(item, source)
    ]


def _number(value: object) -> float | None:
    try:
        return float(as_label(value) or "")
    except ValueError:
        return None


def _as_one_conversation(
    rows: Iterable[Record], spare: list[str], speaker: str, source: InputFile
) -> Iterator[Record]:
    """Let a table with no conversation column pass, unless another column acts like one."""
    speakers: dict[str, dict[str | None, set[str | None]]] = {name: {} for name in spare}
    count = 0
    for row in rows:
        count += 1
        for name, values in speakers.items():
            who = as_label(row.fields.get(speaker))
            values.setdefault(as_label(row.fields.get(name)), set()).add(who)
        yield row
    for name, values in speakers.items():
        dialogues = sum(len(who) > 1 for value, who in values.items() if value)
        if len(values.keys() - {None}) > 1 and 2 * dialogues >= len(values) and dialogues:
            raise InputError(
                f"{source.name} has no column for the conversation's id, but {name[:40]} may be "
                f"one. If so, name it with --column conversation={name[:40]}. If the table is one "
                "conversation, remove that column."
            )
    if spare and count:
        source.note("has no conversation column, so it is read as one conversation.")


FORMAT: Format[Conversation | RowRun] = Format("table", recognises, read)
