"""Numbered migrations. Each is a folder of SQL files, which run by name in one transaction."""

from pathlib import Path

import duckdb

from memtend.errors import MemtendError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*"))


def migrate(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    version = _version(connection)
    if version > len(MIGRATIONS):
        raise MemtendError(
            f"{path} has format {version}, and this memtend reads up to {len(MIGRATIONS)}. "
            "Upgrade memtend."
        )
    for number, migration in enumerate(MIGRATIONS[version:], start=version + 1):
        connection.begin()
        for part in sorted(migration.glob("*.sql")):
            connection.execute(part.read_text(encoding="utf-8"))
        connection.execute("INSERT INTO store.migrations VALUES (?, ?)", [number, migration.name])
        connection.commit()


def _version(connection: duckdb.DuckDBPyConnection) -> int:
    try:
        return len(connection.execute("FROM store.migrations").fetchall())
    except duckdb.CatalogException:
        connection.execute(
            "CREATE SCHEMA IF NOT EXISTS store;"
            "CREATE TABLE store.migrations (version INTEGER, name VARCHAR)"
        )
        return 0
