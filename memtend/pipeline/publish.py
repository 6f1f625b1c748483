"""Publish: bringing the recall indexes up to date, and then the analysts' copy."""

import shutil
from contextlib import suppress

from memtend.errors import MemtendError
from memtend.home import Home
from memtend.pipeline import indexing
from memtend.publish import analysts, backlog, compaction
from memtend.publish.manifest import read_manifest
from memtend.schemas.counts import Published
from memtend.store.database import Store


def publish(home: Home) -> Published:
    """As a flow does it."""
    rebuilt = publish_indexes(home)
    compact(home, compaction.WORTH_REWRITING)
    return Published(rebuilt=rebuilt + analysts.refresh(home))


def publish_small_change(home: Home) -> bool:
    """As a command does it. Says whether the analysts' copy is current: a large one must wait."""
    publish_indexes(home)
    if is_quick := analysts.is_quick_to_refresh(home):
        analysts.refresh(home)
    return is_quick


def publish_what_can_be(home: Home) -> None:
    """After a failure, whose own error is the one to report."""
    with suppress(MemtendError):
        publish_small_change(home)


def publish_indexes(home: Home) -> int:
    store = Store(home)
    with store.read() as tx:
        behind = backlog.unpublished(tx)
    changed = sum(indexing.catch_up(store, name) for name in behind)
    _remove_indexes_of_format_1(store)
    return changed


def compact(home: Home, tolerated: float) -> None:
    """With nothing tolerated, no file of an index keeps a text that was replaced or removed."""
    store = Store(home)
    on_disk = (folder.name for folder in home.every_segment.glob("*"))
    for name in {*on_disk, *read_manifest(home).corpora}:
        with compaction.index_lock(home, name):
            compaction.drop_replaced(store, name, tolerated)
            compaction.remove_unlisted(store, name)


def _remove_indexes_of_format_1(store: Store) -> None:
    home = store.home
    with store.locked():
        in_use = [corpus.index for corpus in read_manifest(home).corpora.values()]
        for folder in set(home.published.glob("*/")) - {home.every_segment, home.withdrawn}:
            if folder.name not in in_use:
                shutil.rmtree(folder)
