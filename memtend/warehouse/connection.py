"""Opening DuckDB, and moving models in and out of it in bulk."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from pydantic import BaseModel
from pydantic_core import to_json

Model = TypeVar("Model", bound=BaseModel)
Row = Mapping[str, object] | BaseModel


def connect(path: Path | str = ":memory:") -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(str(path), config={"autoinstall_known_extensions": False})
    connection.execute("SET enable_progress_bar = false")
    return connection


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
        columns = self.rows(f"SELECT column_name, column_type FROM (DESCRIBE store.{table})")
        shape = {name: kind for name, kind in columns if name not in constants}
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
