"""The analysts' copy: the documented views, in a file that no writer ever opens."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from memtend.errors import InputError, MemtendError, NotFoundError
from memtend.home import Home
from memtend.publish.manifest import Manifest, read_manifest, write_manifest
from memtend.store.connection import Sql, attach, attached, connect, remove_database
from memtend.store.database import Store, Transaction
from memtend.store.tables import audit, corpora

_HERE = Path(__file__).parent
_READ_BY_ANALYSTS_TOOLS = "STORAGE_VERSION 'v1.4.0'"
# With so many entries in the audit log, the copy takes about a second.
_QUICK_ENTRIES = 20_000
# Left alone, DuckDB would hold the whole store. Each thread needs a part of this.
_THREADS, _MEMORY = 2, "600MB"
_MEMORY_FOR_WIDE_ROWS = "16GB"


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]


def define_views(tx: Transaction) -> dict[str, str]:
    """Make the analysts' views readable in this transaction, and return their comments."""
    tx.connection.execute((_HERE / "views.sql").read_text(encoding="utf-8"))
    query = "SELECT view_name, comment FROM duckdb_views() WHERE temporary AND NOT internal"
    return dict(tx.rows(query))


def refresh(home: Home, *, with_use: bool = False) -> bool:
    """Write the copy anew if it is behind, and say whether it was. Use alone counts on request."""
    store, source = Store(home), home.private / "warehouse.source"
    draft, spill = home.private / "warehouse.new", home.private / "warehouse.spill"
    home.require()
    with home.lock("publish"):
        try:
            with store.read() as tx:
                shown, wanted = read_manifest(home), _to_show(tx, read_manifest(home))
            wanted = wanted if with_use else wanted.but(use_revision=shown.use_revision)
            if wanted == shown and home.analysts_copy.exists():
                return False
            # Writers wait only while the file is copied, and not while the views are worked out.
            store.copy_to(source)
            try:
                made = _copied(home, source, draft, spill, _MEMORY)
            except duckdb.OutOfMemoryException:
                made = _copied(home, source, draft, spill, _MEMORY_FOR_WIDE_ROWS)
            draft.replace(home.analysts_copy)
        except duckdb.IOException as error:
            raise MemtendError(f"Cannot write {home.analysts_copy}. {error}") from error
        finally:
            remove_database(source)
            remove_database(draft)
            shutil.rmtree(spill, ignore_errors=True)
        with store.locked():
            write_manifest(home, made.but(corpora=read_manifest(home).corpora))
    return True


def is_quick_to_refresh(home: Home) -> bool:
    with Store(home).read() as tx:
        return audit.head(tx)[0] <= _QUICK_ENTRIES


def _copied(home: Home, source: Path, draft: Path, spill: Path, memory: str) -> Manifest:
    with closing(connect()) as connection:
        connection.execute(f"SET threads = {_THREADS}; SET memory_limit = '{memory}'")
        connection.execute("SET temp_directory = ?", [str(spill)])
        attach(connection, source, "source")
        tx = Transaction(connection.execute("USE source"), home, datetime.now(UTC))
        made = _to_show(tx, Manifest())
        _write_copy(tx, draft, made.in_analysts_copy)
    return made


def _to_show(tx: Transaction, manifest: Manifest) -> Manifest:
    [(revision, use_revision)] = tx.rows("SELECT revision, use_revision FROM store.state")
    included = tuple(c.name for c in corpora.every(tx) if tx.home.policy(c.name).analysts_copy)
    return manifest.but(revision=revision, use_revision=use_revision, in_analysts_copy=included)


def _write_copy(tx: Transaction, path: Path, names: Collection[str]) -> None:
    comments = define_views(tx)
    remove_database(path)
    with attached(tx.connection, path, _READ_BY_ANALYSTS_TOOLS) as copy:
        tx.execute(f"CREATE SCHEMA {copy}.published")
        for view in comments:
            tx.execute(
                f"""CREATE TABLE {copy}.published.{view} AS
                    FROM temp.{view} WHERE list_contains($names::VARCHAR[], corpus)""",
                names=list(names),
            )
        with closing(tx.connection.cursor()) as inside:
            inside.execute(f"USE {copy}")
            for view, comment in comments.items():
                inside.execute(f"CREATE VIEW {view} AS FROM published.{view}")
                inside.execute(f"COMMENT ON VIEW {view} IS $${comment}$$")
            inside.execute((_HERE / "as_of.sql").read_text(encoding="utf-8"))
            inside.execute("CHECKPOINT")


@contextmanager
def reading(home: Home) -> Iterator[Sql]:
    """The published copy, with no way to change it or to reach other files."""
    if not home.analysts_copy.exists():
        raise NotFoundError(
            f"Nothing is published in {home.root} yet. Name another home with --home, or start "
            "with `memtend run` or `memtend demo`."
        )
    # Connecting to the path itself would show old data while another connection has it open.
    with closing(connect()) as connection:
        attach(connection, home.analysts_copy, "warehouse", "READ_ONLY")
        connection.execute("USE warehouse; SET enable_external_access = false")
        yield Sql(connection)


def shows_any(home: Home, memory_ids: Collection[str]) -> bool:
    with reading(home) as sql:
        shown = "SELECT count(*) FROM memories WHERE id IN (SELECT unnest($ids::VARCHAR[]))"
        return bool(sql.value(shown, ids=list(memory_ids)))


def query(home: Home, text: str) -> QueryResult:
    with reading(home) as sql:
        try:
            kinds = {statement.type for statement in sql.connection.extract_statements(text)}
            if not kinds or kinds - {duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN}:
                raise InputError("`memtend sql` only reads. Give it a SELECT.")
            cursor = sql.connection.execute(text)
            return QueryResult([column[0] for column in cursor.description], cursor.fetchall())
        except duckdb.Error as error:
            raise InputError(str(error)) from error
