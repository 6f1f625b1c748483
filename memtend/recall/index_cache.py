"""The published indexes of a home, held in memory and swapped when a newer one is published."""

import threading
from dataclasses import dataclass
from functools import lru_cache, partial
from zipfile import BadZipFile

from pydantic import ValidationError

from memtend.errors import GateError, MemtendError, NotFoundError
from memtend.home import Home
from memtend.publish.manifest import PublishedCorpus, read_manifest
from memtend.recall.index import Index
from memtend.store import withdrawals
from memtend.store.withdrawals import Withdrawal


@dataclass(frozen=True)
class LoadedIndex:
    """A corpus as it was at one publish."""

    about: PublishedCorpus
    published: Index
    # What may be served: the published index without the memories that were withdrawn since.
    index: Index
    withdrawn: Withdrawal


class IndexCache:
    """Takes no lock on the home, and may be shared between threads."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._loaded: dict[str, LoadedIndex] = {}
        self._loading = threading.Lock()
        self._withdrawn = lru_cache(1)(partial(withdrawals.read, home))

    def latest(self, corpus: str) -> LoadedIndex:
        about, withdrawn = self._servable(corpus)
        held = self._loaded.get(corpus)
        if held and held.about == about and held.withdrawn is withdrawn:
            return held
        with self._loading:
            return self._load(corpus)

    def require(self, corpus: str) -> PublishedCorpus:
        """What the manifest says of a corpus that may be served."""
        return self._servable(corpus)[0]

    def project_named(self, corpus: str, name: str | None) -> str | None:
        """Memories are stored under a project's name, and may be asked for by an alias."""
        return self._home.policy(corpus).learning.project_named(name) if name else None

    def _servable(self, corpus: str) -> tuple[PublishedCorpus, Withdrawal]:
        try:
            # Publish replaces the manifest before it removes withdrawals, so look in this order.
            withdrawn = self._withdrawn(withdrawals.names(self._home))
            published = read_manifest(self._home).corpora
        except (OSError, ValidationError) as error:
            raise self._damaged() from error
        about = published.get(corpus)
        if about and about.index and corpus not in withdrawn.corpora:
            return about, withdrawn
        self._loaded.pop(corpus, None)
        if about:
            raise GateError(f"{corpus} is disabled. Run `memtend corpus enable {corpus}`.")
        self._home.require()
        raise NotFoundError(
            f"There is no corpus {corpus!r} in {self._home.root} "
            f"(found: {', '.join(published) or 'none'})."
        )

    def _load(self, corpus: str) -> LoadedIndex:
        while True:
            about, withdrawn = self._servable(corpus)
            held = self._loaded.get(corpus)
            folder = self._home.published / str(about.index)
            try:
                index = held.published if held and held.about == about else Index(folder)
            except (OSError, ValueError, EOFError, BadZipFile) as error:
                # Publish removes the folder that it replaces, even while it is being read.
                if self.require(corpus) == about:
                    raise self._damaged() from error
            else:
                loaded = LoadedIndex(about, index, index.without(withdrawn.memory_ids), withdrawn)
                self._loaded[corpus] = loaded
                return loaded

    def _damaged(self) -> MemtendError:
        return MemtendError(
            f"{self._home.published} cannot be read. Check its permissions, or remove it: "
            "the next run builds it again."
        )
