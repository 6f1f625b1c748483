"""The store: one DuckDB file, opened for one short transaction at a time under a lock."""

import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from memtend.errors import BusyError, MemtendError, OvertakenError
from memtend.home import Home
from memtend.schemas.memory import Memory
from memtend.store import withdrawals
from memtend.store.connection import Sql, attached, opened, remove_database
from memtend.store.migrate import migrate

# Far beyond any transaction: a wait this long means that the holder is stuck.
LOCK_SECONDS = 600


@dataclass
class JustWritten:
    """What a transaction has stored, so that it can be published without being read back."""

    # The number, hash and memory of each audit entry.
    entries: list[tuple[int, str, str]] = field(default_factory=list)
    # By id: each memory with its arrival, its packed vector, and its score.
    memories: dict[str, tuple[Memory, int]] = field(default_factory=dict)
    blobs: dict[str, bytes] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)


class Transaction(Sql):
    def __init__(self, connection: duckdb.DuckDBPyConnection, home: Home, now: datetime) -> None:
        super().__init__(connection)
        self.home = home
        self.now = now
        self.written = JustWritten()
        # For each corpus, the ids that are withdrawn, or None for all of it.
        self.withdrawn: dict[str, set[str] | None] = {}
        self.before_commit: set[Callable[[Transaction], None]] = set()

    def withdraw(self, corpus: str, memory_ids: Collection[str]) -> None:
        """Stop serving these as this transaction commits, without waiting for a publish."""
        if memory_ids and (so_far := self.withdrawn.setdefault(corpus, set())) is not None:
            so_far.update(memory_ids)

    def withdraw_corpus(self, corpus: str) -> None:
        self.withdrawn[corpus] = None

    @property
    def revision(self) -> int:
        """Grows with every write. The analysts' copy names the revision that it shows."""
        return int(self.value("SELECT revision FROM store.state"))


class Store:
    def __init__(self, home: Home, path: Path | None = None, wait: float = LOCK_SECONDS) -> None:
        self.home = home
        self.path = path or home.store
        self._wait = wait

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
                for corpus, memory_ids in tx.withdrawn.items():
                    withdrawals.record(self.home, corpus, memory_ids)
                for step in tx.before_commit:
                    step(tx)
            connection.commit()

    @contextmanager
    def held(self) -> Iterator["Store"]:
        """The store, kept open for several transactions with no other writer between them."""
        with self._open() as connection:
            yield _HeldStore(self.home, self.path, connection)

    def copy_to(self, target: Path) -> None:
        """Copy the file as it is, which holds the lock far shorter than copying its rows."""
        remove_database(target)
        with self.locked():
            # Opening it folds in what a crash has left in the log.
            with opened(self.path) as connection:
                migrate(connection, self.path)
                connection.execute("CHECKPOINT")
            shutil.copyfile(self.path, target)

    @contextmanager
    def scratch_copy(self) -> Iterator["Store"]:
        """A copy for one process's own use. Erasure removes it, and so does the block's end."""
        self.home.require()
        with ExitStack() as cleanup:
            with self.locked():
                self.home.scratch.mkdir(exist_ok=True)
                folder = Path(tempfile.mkdtemp(dir=self.home.scratch))
                cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
                cleanup.enter_context(FileLock(folder / "in-use"))
            scratch = Store(self.home, folder / "scratch.duckdb")
            scratch.start_over()
            yield scratch

    def start_over(self) -> None:
        """Make a scratch copy the same as the home's store."""
        assert self.path != self.home.store, "only a scratch copy starts over"
        try:
            Store(self.home).copy_to(self.path)
        except FileNotFoundError:
            raise OvertakenError from None

    def remove_scratch_copies(self, *, in_use_too: bool = False) -> None:
        with self.locked():
            for folder in self.home.scratch.glob("*"):
                with suppress(Timeout):
                    if not in_use_too:
                        FileLock(folder / "in-use", timeout=0).acquire().lock.release()
                    shutil.rmtree(folder)

    def rewrite(self) -> None:
        """Copy the live rows into a new file. Nothing else removes deleted text from the disk."""
        draft = self.path.with_suffix(".new")
        with self.locked():
            copy_live_rows(self.path, draft)
            draft.replace(self.path)

    @contextmanager
    def _open(self) -> Iterator[duckdb.DuckDBPyConnection]:
        self.home.require()
        with self.locked():
            if not self.path.exists():
                raise OvertakenError("An erasure removed the dry run's copy. Run it again.")
            with opened(self.path) as connection:
                migrate(connection, self.path)
                yield connection

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The store's lock also guards the manifest and the withdrawals."""
        try:
            with self.home.lock("store", self._wait):
                yield
        except Timeout:
            raise BusyError("Another process has held the store for too long. Try again.") from None
        except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise MemtendError(f"Cannot use {self.path}; it is unchanged. {error}") from error


class _HeldStore(Store):
    def __init__(self, home: Home, path: Path, connection: duckdb.DuckDBPyConnection) -> None:
        super().__init__(home, path)
        self._connection = connection

    @contextmanager
    def _open(self) -> Iterator[duckdb.DuckDBPyConnection]:
        try:
            yield self._connection
        finally:
            # It may have been committed.
            with suppress(duckdb.TransactionException):
                self._connection.rollback()

    @contextmanager
    def locked(self) -> Iterator[None]:
        yield


def copy_live_rows(source: Path, target: Path) -> None:
    """Deleted text stays behind. No other process may have `source` open."""
    remove_database(target)
    with opened(source) as connection:
        connection.execute("CHECKPOINT")
        name = Sql(connection).value("SELECT current_database()")
        with attached(connection, target) as fresh:
            connection.execute(f"COPY FROM DATABASE {name} TO {fresh}; CHECKPOINT {fresh}")
