"""Open the table that a database's URL and the options name. SQLAlchemy loads only here."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.schemas.reading import ReadOptions
from memtend.sources.connectors.urls import BlockReader, SourceError
from memtend.sources.decoding.columnar import choose_table

if TYPE_CHECKING:
    from memtend.sources.connectors.cursors import FollowedTable
    from memtend.sources.connectors.database import Database


@contextmanager
def opened_table(
    url: str, options: ReadOptions, blocks: BlockReader | None, start: Path = Path()
) -> Iterator[tuple["Database", str]]:
    """The database and the table's name. A relative path to a SQLite file begins at `start`."""
    from memtend.sources.connectors.database import Database

    with Database.at(url, options, blocks, start) as database:
        name = options.table or choose_table(database.name, database.tables(), options, named=True)
        yield database, str(name)


@contextmanager
def followed_table(
    url: str, options: ReadOptions, blocks: BlockReader | None, start: Path = Path()
) -> Iterator["FollowedTable"]:
    from memtend.sources.connectors.cursors import FollowedTable

    with opened_table(url, options, blocks, start) as (database, name):
        if not options.cursor:
            raise SourceError(database.name, "it needs a `cursor` column under [read]")
        yield FollowedTable(database, name, options)
