"""Read the tables of someone else's SQL database, through SQLAlchemy, changing nothing."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy
from sqlalchemy import URL, Connection, Select, TableClause, exc
from sqlalchemy.pool import SingletonThreadPool

from memtend.schemas.reading import ReadOptions
from memtend.sources.connectors import urls
from memtend.sources.connectors.urls import BlockReader, SourceError
from memtend.sources.input_file import Fields

PASSWORD_VARIABLE = "MEMTEND_DATABASE_PASSWORD"

_PRIVATE_PARAMETER = re.compile("pass|pwd|token|secret|odbc", re.IGNORECASE)
_ROWS_IN_FLIGHT = 1000
_CONNECT_SECONDS = 30


class Database:
    """Each query is a short read-only transaction, so none is open while memtend works."""

    def __init__(self, url: URL, name: str) -> None:
        # Where it is, with no credentials.
        self.name = name
        query = url.normalized_query
        private = [key for key in query if _PRIVATE_PARAMETER.search(key)]
        self._secrets = [url.password, *(value for key in private for value in query[key])]
        # Another user or search path can see other rows. A new password does not.
        self.identity = f"{name} {url.username} {url.difference_update_query(private).query}"
        try:
            self._engine = _engine(url)
        except exc.NoSuchModuleError:
            cause = "it is no s3://, gs:// or az:// URL, and SQLAlchemy knows no such database"
            raise SourceError(name, cause) from None
        except ImportError as error:
            extra = "postgres" if url.get_driver_name() == "psycopg" else None
            raise urls.missing_driver(name, error.name or url.get_driver_name(), extra) from None

    @classmethod
    def at(
        cls, given: str, options: ReadOptions, blocks: BlockReader | None, start: Path = Path()
    ) -> Self:
        """A relative path in a SQLite URL begins at `start`."""
        url = _parsed(given)
        if url.get_backend_name() == "sqlite":
            return cls.in_file(start / Path(url.database or "").expanduser())
        name = URL.create(url.drivername, None, None, url.host, url.port, url.database)
        match urls.block_value(given, str(name), options, blocks):
            case None:
                url = url.set(password=url.password or os.environ.get(PASSWORD_VARIABLE))
            case {"username": str(username), "password": password}:
                url = url.set(username=username, password=str(password))
            case {"password": password} | (str() | int() as password):
                url = url.set(password=str(password))
            case _:
                cause = "its block must hold the password, or an object with a `password`"
                raise SourceError(str(name), cause)
        return cls(url, str(name))

    @classmethod
    def in_file(cls, path: Path) -> Self:
        return cls(URL.create("sqlite", database=str(path.absolute())), str(path.absolute()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    def tables(self) -> dict[str, list[str]]:
        """The columns of each table and view in the default schema."""
        with self._reading() as connection:
            inspector = sqlalchemy.inspect(connection)
            found = {}
            for name in (*inspector.get_table_names(), *inspector.get_view_names()):
                try:
                    found[name] = [column["name"] for column in inspector.get_columns(name)]
                except exc.OperationalError:
                    continue  # A broken view, or a table of an extension that is not loaded.
            return found

    def table(self, name: str) -> TableClause:
        """Its columns have no types, so values come and go as the driver has them."""
        schema, _, bare = name.rpartition(".")
        unknown = sqlalchemy.table(bare, schema=schema or None)
        query = sqlalchemy.select(sqlalchemy.text("*")).select_from(unknown).limit(0)
        with self._reading("its table cannot be opened; check --table and the grants") as reading:
            names = reading.execute(query).keys()
        return sqlalchemy.table(bare, *map(sqlalchemy.column, names), schema=schema or None)

    def rows(self, name: str) -> Iterator[Fields]:
        return self.stream(sqlalchemy.select(self.table(name)))

    def stream(self, query: Select[*tuple[Any, ...]]) -> Iterator[Fields]:
        with self._reading() as connection:
            result = connection.execution_options(yield_per=_ROWS_IN_FLIGHT).execute(query)
            yield from map(dict, result.mappings())

    def values(self, query: Select[*tuple[Any, ...]]) -> list[Any]:
        with self._reading() as connection:
            return list(connection.scalars(query))

    @contextmanager
    def _reading(self, cause: str = "a query failed") -> Iterator[Connection]:
        failure = "the connection failed; check the address and the credentials"
        if self._engine.name == "sqlite":
            failure = "the file cannot be opened; check its path and its permissions"
        try:
            with self._engine.connect() as connection:
                failure = cause
                yield connection
        except (exc.SQLAlchemyError, sqlite3.Error) as error:
            detail = str(getattr(error, "orig", error)).partition("\n")[0]
            for secret in filter(None, self._secrets):
                detail = detail.replace(secret, "***")
            raise SourceError(self.name, failure, detail) from None


def _parsed(given: str) -> URL:
    try:
        url = sqlalchemy.make_url(given)
    except (exc.ArgumentError, ValueError):
        url = None
    # A bare @ or / in a password would put a part of it where it is shown.
    if url is None or (url.username and "@" in f"{url.host}{url.database}"):
        cause = f"it is not well formed; percent-encode its password, or use {PASSWORD_VARIABLE}"
        raise SourceError(f"The {urls.scheme_of(given)}:// URL", cause)
    return url.set(drivername="postgresql") if url.drivername == "postgres" else url


def _engine(url: URL) -> sqlalchemy.Engine:
    settings: dict[str, Any] = {"hide_parameters": True}
    if url.get_backend_name() == "sqlite":
        address = f"{Path(str(url.database)).as_uri()}?mode=ro"
        settings["creator"] = lambda: sqlite3.connect(address, uri=True)
        settings["poolclass"] = SingletonThreadPool
    elif url.get_backend_name() == "postgresql":
        settings["execution_options"] = {"postgresql_readonly": True}
        if url.get_driver_name().startswith("psycopg") and "connect_timeout" not in url.query:
            settings["connect_args"] = {"connect_timeout": _CONNECT_SECONDS}
    return sqlalchemy.create_engine(url, **settings)
