"""Numbered migrations, each in a transaction of its own."""

from pathlib import Path

import duckdb

from memtend.errors import MemtendError

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("[0-9]*.sql"))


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
        connection.execute(migration.read_text(encoding="utf-8"))
        connection.execute("INSERT INTO store.migrations VALUES (?, ?)", [number, migration.stem])
        connection.commit()
