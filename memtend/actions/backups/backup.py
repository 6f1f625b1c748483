"""Making a backup while flows run."""

from datetime import UTC, datetime
from pathlib import Path

from memtend.actions.backups import archive
from memtend.errors import GateError, InputError
from memtend.home import Home
from memtend.schemas.backup import Backup
from memtend.store.connection import opened
from memtend.store.database import Store, Transaction, copy_live_rows
from memtend.store.tables import audit, corpora


def back_up(home: Home, target: Path) -> Backup:
    """Writers wait only while the store's file is copied. What is published is left out."""
    _check(home, target)
    made_at = datetime.now(UTC)
    # An erasure's rewrite would remove the scratch copy, so it waits.
    with home.lock("erase"), Store(home).scratch_copy() as scratch:
        compact = scratch.path.with_name("backup.duckdb")
        copy_live_rows(scratch.path, compact)
        others = (home.key_file, home.settings, *sorted(home.corpora.rglob("*")))
        files = {_name(home, home.store): compact} | {
            _name(home, path): path for path in others if path.is_file()
        }
        with opened(compact) as connection:
            tx = Transaction(connection, home, made_at)
            if broken := audit.first_break(tx):
                raise GateError(f"The audit chain is broken: {broken}. No backup was made.")
            entries, head = audit.head(tx)
            names = tuple(corpus.name for corpus in corpora.every(tx))
        backup = Backup(made_at=made_at, corpora=names, entries=entries, head=head, files=(*files,))
        archive.write(target, backup, files)
    return backup


def _check(home: Home, target: Path) -> None:
    home.require()
    # No home could be restored without its key, or with settings that cannot be read.
    _ = home.key, home.policy()
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}. Make it, or name another file.")
    if target.resolve().is_relative_to(home.root.resolve()):
        raise InputError(f"{target} is inside the home, and would be lost with it. Name another.")
    if target.exists() and not archive.is_backup(target):
        raise InputError(f"{target} exists and is no backup, so it is not replaced. Name another.")


def _name(home: Home, path: Path) -> str:
    return path.relative_to(home.root).as_posix()
