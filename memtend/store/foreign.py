"""Read a table from someone else's DuckDB file, changing nothing in it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import duckdb

from memtend.errors import InputError

_COLUMNS = """
    SELECT schema_name, table_name, list(column_name ORDER BY column_index)
    FROM duckdb_columns() WHERE database_name = 'theirs' AND NOT internal
    GROUP BY ALL ORDER BY ALL
"""


class ForeignDatabase:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": ""}
        )
        literal = str(path.absolute()).replace("'", "''")
        try:
            self._connection.execute(f"ATTACH '{literal}' AS theirs (TYPE duckdb, READ_ONLY)")
            self._connection.execute("USE theirs; SET TimeZone = 'UTC'")
            self._tables = {
                table if schema == "main" else f"{schema}.{table}": (schema, table, columns)
                for schema, table, columns in self._connection.execute(_COLUMNS).fetchall()
            }
        except duckdb.Error as error:
            self._connection.close()
            raise InputError(
                f"DuckDB cannot open it ({_first_line(error)}); "
                "close any program that is writing to it, or read a copy"
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def tables(self) -> dict[str, list[str]]:
        """The columns of each table and view."""
        return {name: columns for name, (_, _, columns) in self._tables.items()}

    def rows(self, name: str) -> Iterator[dict[str, Any]]:
        """Rows come through JSON, so that no column type needs a Python package of its own."""
        schema, table, _ = self._tables[name]
        query = f"SELECT to_json(_row) FROM theirs.{_quoted(schema)}.{_quoted(table)} AS _row"
        try:
            result = self._connection.execute(query)
            while batch := result.fetchmany(2048):
                yield from (json.loads(row) for (row,) in batch)
        except duckdb.Error as error:
            raise InputError(
                f"DuckDB cannot read {name} in {self._path}: {_first_line(error)}"
            ) from None


def _quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def _first_line(error: duckdb.Error) -> str:
    return str(error).partition("\n")[0]
