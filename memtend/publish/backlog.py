"""Noticing that what is published is behind the store, as after a crash."""

from memtend.home import Home
from memtend.publish.manifest import PublishedCorpus, index_prefix, read_manifest
from memtend.schemas.corpus import Corpus
from memtend.store import withdrawals
from memtend.store.database import Store
from memtend.store.tables import corpora, memories


def corpora_behind(home: Home) -> list[str]:
    """Those that are not served as they are stored, and that nothing is working on."""
    with Store(home).read() as tx:
        if home.is_locked("publish"):
            return []
        shown = read_manifest(home).corpora
        every = {corpus.name: corpus for corpus in corpora.every(tx)}
        behind = {name for name, each in every.items() if not _is_current(each, shown.get(name))}
        # A corpus that has just been made has nothing to show.
        behind -= {n for n in behind - shown.keys() if not memories.tokens_by_subject(tx, n)}
        # A transaction that died before its commit has withdrawn what is still stored.
        withdrawn = withdrawals.read(home, withdrawals.names(home))
        behind |= {memory.corpus for memory in memories.by_id(tx, withdrawn.memory_ids).values()}
        behind |= withdrawn.corpora | (shown.keys() - every.keys())
    return sorted(name for name in behind if not home.is_locked(f"corpus-{name}"))


def _is_current(corpus: Corpus, shown: PublishedCorpus | None) -> bool:
    if shown is None or shown.index is None:
        return shown is not None and not corpus.enabled
    return shown.index.startswith(index_prefix(corpus))
