"""Withdrawals: what the published indexes still hold, and may no longer be served.

A transaction writes one before it commits, and the next publish removes it. So a process that
dies in between leaves too little served, never too much.
"""

from collections.abc import Iterable

from memtend.home import Home, replace_file
from memtend.schemas.base import Frozen
from memtend.schemas.memory import new_id


class Withdrawal(Frozen):
    memory_ids: frozenset[str] = frozenset()
    # Disabled or deleted.
    corpora: frozenset[str] = frozenset()

    def joined(self, other: "Withdrawal") -> "Withdrawal":
        return Withdrawal(
            memory_ids=self.memory_ids | other.memory_ids, corpora=self.corpora | other.corpora
        )


def record(home: Home, withdrawal: Withdrawal) -> None:
    """Hold the store's lock."""
    if withdrawal.memory_ids or withdrawal.corpora:
        home.withdrawn.mkdir(parents=True, exist_ok=True)
        replace_file(home.withdrawn / new_id(), withdrawal.model_dump_json())


def names(home: Home) -> frozenset[str]:
    """Those in force. What a name holds never changes."""
    try:
        return frozenset(path.name for path in home.withdrawn.iterdir() if path.name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return frozenset()


def read(home: Home, wanted: Iterable[str]) -> Withdrawal:
    """All of them as one. One that has gone meanwhile was published."""
    memory_ids, corpora = set[str](), set[str]()
    for name in wanted:
        try:
            found = Withdrawal.model_validate_json((home.withdrawn / name).read_bytes())
        except FileNotFoundError:
            continue
        memory_ids |= found.memory_ids
        corpora |= found.corpora
    return Withdrawal(memory_ids=frozenset(memory_ids), corpora=frozenset(corpora))


def remove(home: Home, published: Iterable[str]) -> None:
    for name in published:
        (home.withdrawn / name).unlink(missing_ok=True)
