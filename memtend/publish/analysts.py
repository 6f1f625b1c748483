"""The analysts' copy: the documented views, in a file that no writer ever opens."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from memtend.errors import InputError, NotFoundError
from memtend.home import Home
from memtend.store.connection import Sql, attach, attached, connect, remove_database
from memtend.store.database import Transaction

_HERE = Path(__file__).parent


class QueryResult(NamedTuple):
    columns: list[str]
    rows: list[tuple[Any, ...]]


def define_views(tx: Transaction) -> dict[str, str]:
    """Make the analysts' views readable in this transaction, and return their comments."""
    tx.connection.execute((_HERE / "views.sql").read_text(encoding="utf-8"))
    query = "SELECT view_name, comment FROM duckdb_views() WHERE temporary AND NOT internal"
    return dict(tx.rows(query))


def write_copy(tx: Transaction, path: Path, corpora: Collection[str]) -> None:
    """Write the views of these corpora to a new file. It ends the (reading) transaction."""
    comments = define_views(tx)
    tx.connection.commit()
    remove_database(path)
    with attached(tx.connection, path) as copy:
        tx.execute(f"CREATE SCHEMA {copy}.published")
        for view in comments:
            tx.execute(
                f"""CREATE TABLE {copy}.published.{view} AS
                    FROM temp.{view} WHERE list_contains($corpora::VARCHAR[], corpus)""",
                corpora=list(corpora),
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
