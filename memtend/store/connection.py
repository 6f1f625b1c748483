"""Opening DuckDB, and moving models in and out of it in bulk."""

import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from pydantic import BaseModel
from pydantic_core import to_json

Model = TypeVar("Model", bound=BaseModel)
Row = Mapping[str, object] | BaseModel

# Up to so many keys are looked up in an index. For more, DuckDB reads the whole table.
_KEYS_A_LOOKUP = 2000
AMONG_IDS = "IN (SELECT unnest($ids::VARCHAR[]))"

# Each table's columns and their types. An open store has always been migrated.
_columns: dict[str, list[tuple[Any, ...]]] = {}


def looked_up(table: str, column: str, keys: str = "ids") -> str:
    """The rows whose indexed column is in a parameter, as a subquery.

    DuckDB uses an index only for a scan with one filter. The OFFSET keeps others out of it.
    """
    return f"(FROM store.{table} WHERE {column} IN (SELECT unnest(${keys}::VARCHAR[])) OFFSET 0)"


def connect(path: Path | str = ":memory:") -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(str(path), config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    return connection


@contextmanager
def opened(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection whose database is this file, which is released when the block ends.

    Starting DuckDB costs eight times what attaching a file does, so a process keeps one instance.
    """
    engine = _engine(os.getpid())
    try:
        with attached(engine, path) as name, closing(engine.cursor()) as connection:
            yield connection.execute(f"USE {name}; SET enable_progress_bar = false")
    except duckdb.FatalException:
        # Such as a checkpoint on a full disk. The instance refuses everything from then on.
        _engine.cache_clear()
        engine.close()
        raise


@contextmanager
def attached(connection: duckdb.DuckDBPyConnection, path: Path, *options: str) -> Iterator[str]:
    """Attach a file under a name of its own, as other threads share the instance."""
    name = f"file_{secrets.token_hex(8)}"
    with closing(connection.cursor()) as cursor:
        attach(cursor, path, name, *options)
        try:
            yield name
        finally:
            cursor.execute(f"DETACH {name}")


@cache
def _engine(_process_id: int) -> duckdb.DuckDBPyConnection:
    return connect().execute(f"SET GLOBAL dynamic_or_filter_threshold = {_KEYS_A_LOOKUP}")


def attach(connection: duckdb.DuckDBPyConnection, path: Path, name: str, *options: str) -> None:
    # ATTACH takes no parameters.
    literal = str(path).replace("'", "''")
    suffix = f" ({', '.join(options)})" if options else ""
    connection.execute(f"ATTACH '{literal}' AS {name}{suffix}")


def remove_database(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.with_name(f"{path.name}.wal").unlink(missing_ok=True)


class Sql:
    """Queries with named parameters: `sql.rows("... WHERE id = $id", id=...)`."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection

    def rows(self, query: str, /, **parameters: object) -> list[tuple[Any, ...]]:
        bound = {name: _bindable(value) for name, value in parameters.items()}
        return self.connection.execute(query, bound).fetchall()

    def column(self, query: str, /, **parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(query, **parameters)]

    def value(self, query: str, /, **parameters: object) -> Any:
        return next(iter(self.column(query, **parameters)), None)

    def execute(self, statement: str, /, **parameters: object) -> int:
        """Run a statement and return the number of rows that it changed."""
        return int(self.value(statement, **parameters) or 0)

    def models(self, model: type[Model], query: str, /, **parameters: object) -> list[Model]:
        """Read the query's rows as models, ignoring columns that the model does not have."""
        rows = self.column(f"SELECT to_json(found) FROM ({query}) AS found", **parameters)
        return [model.model_validate_json(row, extra="ignore") for row in rows]

    def insert(self, table: str, rows: Iterable[Row], /, **constants: object) -> None:
        """Append rows by column name. One JSON parameter is far quicker than a row at a time."""
        if not (rows := list(rows)):
            return
        if table not in _columns:
            query = f"SELECT column_name, column_type FROM (DESCRIBE store.{table})"
            _columns[table] = self.rows(query)
        shape = {name: kind for name, kind in _columns[table] if name not in constants}
        self.rows(
            f"INSERT INTO store.{table} BY NAME "
            f"SELECT unnest(given){''.join(f', ${name} AS {name}' for name in constants)} "
            "FROM (SELECT unnest(from_json($_rows, $_shape)) AS given)",
            _rows=to_json(rows).decode(),
            _shape=to_json([shape]).decode(),
            **constants,
        )


def _bindable(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, set | frozenset | tuple):
        return list(value)
    return value
