"""Noticing that a recall index is behind the store, as after an import or a crash."""

import hashlib

import numpy as np

from memtend.home import Home
from memtend.publish.manifest import PublishedIndex, read_manifest
from memtend.publish.segment import Keys, keys_of
from memtend.schemas.corpus import Corpus
from memtend.store import withdrawals
from memtend.store.database import Store, Transaction
from memtend.store.tables import audit, corpora, memories, tombstones


def corpora_behind(home: Home) -> list[str]:
    """Those that are not served as they are stored, and that nothing is working on."""
    with Store(home).read() as tx:
        shown = read_manifest(home).corpora
        return [
            name
            for name in unpublished(tx)
            # A corpus that has just been made has nothing to show.
            if name in shown or audit.changed_after(tx, name, 0, limit=1)
            if not _is_as_format_1_left_it(tx, name)
            if not any(home.is_locked(f"{lock}-{name}") for lock in ("corpus", "index"))
        ]


def unpublished(tx: Transaction) -> list[str]:
    """The corpora that a publish would change, deleted ones too."""
    every = {corpus.name: corpus for corpus in corpora.every(tx)}
    deleted = read_manifest(tx.home).corpora.keys() - every.keys()
    return sorted({name for name, each in every.items() if not _is_current(tx, each)} | deleted)


def usable_index(tx: Transaction, name: str, model: str) -> PublishedIndex | None:
    """The published index, unless it is of another format, model or store, or lacks a file."""
    return index_and_backlog(tx, name, model, most=0)[0]


def index_and_backlog(
    tx: Transaction, name: str, model: str, most: int
) -> tuple[PublishedIndex | None, int]:
    """The usable index, and how many entries of the audit log it lacks, up to `most`."""
    index = read_manifest(tx.home).index_of(name)
    if not index or index.model != model:
        return None, 0
    entries = audit.changed_after(tx, name, index.audit_seq - 1, most + 1)
    shown = entries.pop(0)[:2] if entries and index.audit_seq else (0, "")
    files = {path.name for path in tx.home.segments(name).glob("*")}
    is_usable = shown == (index.audit_seq, index.audit_hash) and index.files <= files
    return (index, min(len(entries), most)) if is_usable else (None, 0)


def name_of_disputed(keys: Keys) -> str | None:
    """The file is named by what it holds, so that it is written only when that changes."""
    return hashlib.sha256(keys.tobytes()).hexdigest() if len(keys) else None


def _is_as_format_1_left_it(tx: Transaction, name: str) -> bool:
    """Such an index is served until the next publish, and lacks nothing until the next write."""
    manifest = read_manifest(tx.home)
    shown = manifest.corpora.get(name)
    return bool(shown and isinstance(shown.index, str)) and manifest.revision == tx.revision


def _is_current(tx: Transaction, corpus: Corpus) -> bool:
    name, shown = corpus.name, read_manifest(tx.home).corpora.get(corpus.name)
    # A transaction that died before its commit has withdrawn what is still stored.
    if not shown or withdrawals.names(tx.home, name) or shown.epoch != tombstones.epoch(tx, name):
        return False
    if not corpus.enabled:
        return shown.index is None
    index = usable_index(tx, name, tx.home.policy(name).embedding.model)
    if not index or audit.alters_recall_after(tx, name, index.audit_seq):
        return False
    return index.disputed == name_of_disputed(np.unique(keys_of(memories.disputed(tx, name))))
