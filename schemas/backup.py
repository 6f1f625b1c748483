"""A backup, and what came of restoring it."""

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.erasure import Receipt


class Backup(Frozen):
    """What a backup says of itself."""

    made_at: UtcTime
    corpora: tuple[str, ...]
    # The length of its audit chain, and the newest link.
    entries: int
    head: str
    files: tuple[str, ...]


class Restored(Frozen):
    backup: Backup
    # Of the erasures that were made since the backup, or had not ended by then.
    erasures: tuple[Receipt, ...]
