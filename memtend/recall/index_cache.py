"""The published indexes of a home, held in memory and swapped when a newer one is published."""

import threading
from dataclasses import dataclass
from zipfile import BadZipFile

from pydantic import ValidationError

from memtend.errors import GateError, MemtendError, NotFoundError
from memtend.home import Home
from memtend.publish.manifest import PublishedCorpus, read_manifest
from memtend.recall.index import Index


@dataclass(frozen=True)
class LoadedIndex:
    """A corpus as it was at one publish."""

    about: PublishedCorpus
    index: Index


class IndexCache:
    """Takes no lock on the home, and may be shared between threads."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._loaded: dict[str, LoadedIndex] = {}
        self._loading = threading.Lock()

    def latest(self, corpus: str) -> LoadedIndex:
        about = self.require(corpus)
        if (held := self._loaded.get(corpus)) and held.about == about:
            return held
        with self._loading:
            return self._load(corpus)

    def require(self, corpus: str) -> PublishedCorpus:
        """What the manifest says of a corpus that may be served."""
        try:
            published = read_manifest(self._home).corpora
        except (OSError, ValidationError) as error:
            raise self._damaged() from error
        about = published.get(corpus)
        if about and about.index:
            return about
        self._loaded.pop(corpus, None)
        if about:
            raise GateError(f"{corpus} is disabled. Run `memtend corpus enable {corpus}`.")
        self._home.require()
        raise NotFoundError(
            f"There is no corpus {corpus!r} in {self._home.root} "
            f"(found: {', '.join(published) or 'none'})."
        )

    def project_named(self, corpus: str, name: str | None) -> str | None:
        """Memories are stored under a project's name, and may be asked for by an alias."""
        return self._home.policy(corpus).learning.project_named(name) if name else None

    def _load(self, corpus: str) -> LoadedIndex:
        while True:
            about = self.require(corpus)
            if (held := self._loaded.get(corpus)) and held.about == about:
                return held
            folder = self._home.published / str(about.index)
            try:
                self._loaded[corpus] = loaded = LoadedIndex(about, Index(folder))
                return loaded
            except (OSError, ValueError, EOFError, BadZipFile) as error:
                # Publish removes the folder that it replaces, even while it is being read.
                if self.require(corpus) == about:
                    raise self._damaged() from error

    def _damaged(self) -> MemtendError:
        return MemtendError(
            f"{self._home.published} cannot be read. Check its permissions, or remove it: "
            "the next run builds it again."
        )
