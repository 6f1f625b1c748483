"""Numbered migrations. Each is a folder of SQL files, which run by name in one transaction."""

from pathlib import Path

import duckdb

from memtend.errors import MemtendError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*"))


def migrate(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    connection.execute(
        "CREATE SCHEMA IF NOT EXISTS store;"
        "CREATE TABLE IF NOT EXISTS store.migrations (version INTEGER, name VARCHAR)"
    )
    [(version,)] = connection.execute("SELECT count(*) FROM store.migrations").fetchall()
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
