"""The published indexes of a home, mapped once and followed as segments come and go."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass
from zipfile import BadZipFile

from memtend.errors import GateError, MemtendError, NotFoundError
from memtend.home import Home
from memtend.publish.array_files import open_arrays
from memtend.publish.manifest import PublishedCorpus, PublishedIndex, read_manifest
from memtend.publish.segment import Segment, keys_of
from memtend.recall import format_1
from memtend.recall.index import Index
from memtend.schemas.policy import Privacy
from memtend.store import withdrawals


@dataclass(frozen=True)
class LoadedIndex:
    """A corpus as it was at one publish."""

    about: PublishedCorpus
    segments: Mapping[str, Segment]
    published: Index
    # What may be served: the published index without the memories that were withdrawn since.
    index: Index
    withdrawals: frozenset[str]


class IndexCache:
    """Takes no lock on the home, and may be shared between threads."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._loaded: dict[str, LoadedIndex] = {}
        self._loading = threading.Lock()

    def latest(self, corpus: str) -> LoadedIndex:
        state = self._servable(corpus)
        held = self._loaded.get(corpus)
        if held and (held.about, held.withdrawals) == state:
            return held
        with self._loading:
            self._loaded[corpus] = loaded = self._load(corpus)
        return loaded

    def require(self, corpus: str) -> PublishedCorpus:
        """What the manifest says of a corpus that may be served."""
        return self._servable(corpus)[0]

    def project_named(self, corpus: str, name: str | None) -> str | None:
        """Memories are stored under a project's name, and may be asked for by an alias."""
        return self._home.policy(corpus).learning.project_named(name) if name else None

    def _servable(self, corpus: str) -> tuple[PublishedCorpus, frozenset[str]]:
        try:
            # Publish replaces the manifest before it removes withdrawals, so look in this order.
            withdrawn = withdrawals.names(self._home, corpus)
            published = read_manifest(self._home).corpora
        except (OSError, ValueError) as error:
            raise self._damaged() from error
        about = published.get(corpus)
        if about and about.index and withdrawals.WHOLE not in withdrawn:
            return about, withdrawn
        self._loaded.pop(corpus, None)
        if about:
            raise GateError(f"{corpus} is disabled. Run `memtend corpus enable {corpus}`.")
        self._home.require()
        raise NotFoundError(
            f"There is no corpus {corpus!r} in {self._home.root} "
            f"(found: {', '.join(sorted(published)) or 'none'})."
        )

    def _load(self, corpus: str) -> LoadedIndex:
        while True:
            state = about, withdrawn = self._servable(corpus)
            held = self._loaded.get(corpus)
            if held and (held.about, held.withdrawals) == state:
                return held
            try:
                segments, index = self._opened(corpus, about, held)
                ids = withdrawals.memory_ids(self._home, corpus, withdrawn)
            except (OSError, ValueError, EOFError, BadZipFile) as error:
                # Publish removes the files that it replaces, even while they are being read.
                if self._servable(corpus) == state:
                    raise self._damaged() from error
            else:
                return LoadedIndex(about, segments, index, index.without(ids), withdrawn)

    def _opened(
        self, corpus: str, about: PublishedCorpus, held: LoadedIndex | None
    ) -> tuple[Mapping[str, Segment], Index]:
        if held and held.about == about:
            return held.segments, held.published
        if not isinstance(about.index, PublishedIndex):
            return {}, format_1.index_in(self._home.published / str(about.index))
        folder, known = self._home.segments(corpus), held.segments if held else {}
        segments = {
            name: known.get(name) or Segment.mapped(folder / name, scattered=_is_scattered(about))
            for name in about.index.segments
        }
        disputed = about.index.disputed
        keys = open_arrays(folder / disputed)["ids"] if disputed else keys_of(())
        return segments, Index(list(segments.values()), about.index.model, keys)

    def _damaged(self) -> MemtendError:
        return MemtendError(
            f"{self._home.published} cannot be read. Check its permissions, or remove it: "
            "the next run builds it again."
        )


def _is_scattered(corpus: PublishedCorpus) -> bool:
    """Whether a recall reads a few rows here and there, and not all of them."""
    return corpus.privacy is Privacy.PERSONAL
