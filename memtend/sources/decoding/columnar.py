"""Stream the rows of Parquet files, and of tables in DuckDB and SQLite files."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from memtend.errors import InputError
from memtend.schemas.reading import ReadOptions
from memtend.sources.connectors.files import InputStream
from memtend.sources.decoding.columns import holds_messages
from memtend.sources.input_file import BrokenRecordError, Fields, Record


def is_parquet(document: InputStream) -> bool:
    return document.head.startswith(b"PAR1")


def is_duckdb(document: InputStream) -> bool:
    return document.head[8:12] == b"DUCK"


def is_sqlite(document: InputStream) -> bool:
    return document.head.startswith(b"SQLite format 3\0")


def numbered(rows: Iterable[Fields]) -> Iterator[Record]:
    return (Record(f"row {number}", row) for number, row in enumerate(rows, 1))


def parquet_records(document: InputStream) -> Iterator[Record]:
    import polars

    with document.seekable_source() as source:
        try:
            data = source if isinstance(source, Path) else source.read()
            batches = polars.scan_parquet(data, glob=False).collect_batches(chunk_size=10_000)
            yield from numbered(row for batch in batches for row in batch.iter_rows(named=True))
        except (polars.exceptions.PolarsError, polars.exceptions.PanicException, OSError):
            raise BrokenRecordError("the Parquet file is damaged; export it again") from None


def duckdb_records(document: InputStream, options: ReadOptions, *, named: bool) -> Iterator[Record]:
    from memtend.store.foreign import ForeignDatabase

    with document.on_disk() as path:
        try:
            database = ForeignDatabase(path)
        except InputError as error:
            raise BrokenRecordError(str(error)) from None
        with database:
            if table := choose_table(document.name, database.tables(), options, named=named):
                yield from numbered(database.rows(table))


def sqlite_records(document: InputStream, options: ReadOptions, *, named: bool) -> Iterator[Record]:
    from memtend.sources.connectors.database import Database

    with document.on_disk() as path, Database.in_file(path) as database:
        if table := choose_table(document.name, database.tables(), options, named=named):
            yield from numbered(database.rows(table))


def choose_table(
    database: str, tables: Mapping[str, list[str]], options: ReadOptions, *, named: bool
) -> str | None:
    """The one that was asked for, or else the only one with messages."""
    if options.table:
        chosen = [name for name in tables if name.lower() == options.table.lower()]
    else:
        chosen = [name for name in tables if holds_messages(tables[name], options)]
    if not chosen and not named:
        return None
    if not chosen and not options.table and len(tables) == 1:
        chosen = list(tables)
    if len(chosen) != 1:
        cause = "several tables of messages" if chosen else "no table of messages"
        cause = f"no table {options.table}" if options.table else cause
        raise InputError(
            f"{database} has {cause} (found: {', '.join(chosen or tables)}). Name one with --table."
        )
    return chosen[0]
