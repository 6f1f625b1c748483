"""The store: one DuckDB file, opened for one short transaction at a time under a lock."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from memtend.errors import MemtendError, OvertakenError, TransientError
from memtend.home import Home
from memtend.store import withdrawals
from memtend.store.connection import Sql, attached, opened, remove_database
from memtend.store.migrate import migrate
from memtend.store.withdrawals import Withdrawal

# Far beyond any transaction: a wait this long means that the holder is stuck.
LOCK_SECONDS = 600


class Transaction(Sql):
    def __init__(self, connection: duckdb.DuckDBPyConnection, home: Home, now: datetime) -> None:
        super().__init__(connection)
        self.home = home
        self.now = now
        self.withdrawn = Withdrawal()

    def withdraw(self, withdrawal: Withdrawal) -> None:
        """Stop serving it as this transaction commits, without waiting for a publish."""
        self.withdrawn = self.withdrawn.joined(withdrawal)

    @property
    def revision(self) -> int:
        """Grows with every write. What is published names the revision that it shows."""
        return int(self.value("SELECT revision FROM store.state"))


class Store:
    def __init__(self, home: Home, path: Path | None = None) -> None:
        self.home = home
        self.path = path or home.store

    @classmethod
    def create(cls, home: Home) -> "Store":
        home.create()
        with home.lock("store"):
            if not home.exists():
                # Made under another name, so that a crash cannot leave half a file.
                draft = home.store.with_suffix(".new")
                remove_database(draft)
                with opened(draft) as connection:
                    migrate(connection, draft)
                    connection.execute("CHECKPOINT")
                draft.replace(home.store)
        return cls(home)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self._open() as connection:
            connection.begin()
            yield Transaction(connection, self.home, datetime.now(UTC))

    @contextmanager
    def write(self, *, published: bool = True) -> Iterator[Transaction]:
        """Commit if the block ends well. Never call a model inside it.

        `published=False` is for rows that no view or index shows.
        """
        with self._open() as connection:
            connection.begin()
            if published:
                connection.execute("UPDATE store.state SET revision = revision + 1")
            tx = Transaction(connection, self.home, datetime.now(UTC))
            yield tx
            if self.path == self.home.store:
                withdrawals.record(self.home, tx.withdrawn)
            connection.commit()

    @contextmanager
    def scratch_copy(self) -> Iterator["Store"]:
        with ExitStack() as cleanup:
            with self._open() as connection:
                self.home.scratch.mkdir(exist_ok=True)
                folder = Path(tempfile.mkdtemp(dir=self.home.scratch))
                cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
                cleanup.enter_context(FileLock(folder / "in-use"))
                _copy(connection, folder / "scratch.duckdb")
            yield Store(self.home, folder / "scratch.duckdb")

    def remove_scratch_copies(self, *, in_use_too: bool = False) -> None:
        with self._locked():
            for folder in self.home.scratch.glob("*"):
                with suppress(Timeout):
                    if not in_use_too:
                        FileLock(folder / "in-use", timeout=0).acquire().lock.release()
                    shutil.rmtree(folder)

    def rewrite(self) -> None:
        """Copy the live rows into a new file. Nothing else removes deleted text from the disk."""
        draft = self.path.with_suffix(".new")
        with self._locked():
            remove_database(draft)
            with opened(self.path) as connection:
                connection.execute("CHECKPOINT")
                _copy(connection, draft)
            draft.replace(self.path)

    @contextmanager
    def _open(self) -> Iterator[duckdb.DuckDBPyConnection]:
        self.home.require()
        with self._locked():
            if not self.path.exists():
                raise OvertakenError("An erasure removed the dry run's copy. Run it again.")
            with opened(self.path) as connection:
                migrate(connection, self.path)
                yield connection

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with self.home.lock("store", LOCK_SECONDS):
                yield
        except Timeout:
            raise TransientError(f"Another process has held {self.path} for too long.") from None
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise MemtendError(f"Cannot use {self.path}; it is unchanged. {error}") from error


def _copy(connection: duckdb.DuckDBPyConnection, target: Path) -> None:
    source = Sql(connection).value("SELECT current_database()")
    with attached(connection, target) as fresh:
        connection.execute(f"COPY FROM DATABASE {source} TO {fresh}; CHECKPOINT {fresh}")
