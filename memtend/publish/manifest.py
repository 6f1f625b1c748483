"""The manifest of what is published. Readers need nothing else, and take no lock."""

import json
from functools import lru_cache

from memtend.errors import MemtendError
from memtend.home import Home, replace_file
from memtend.schemas.base import Frozen
from memtend.schemas.policy import Privacy

# Readers serve this format and the earlier ones. Publish rebuilds an index of an earlier one.
FORMAT = 2


class PublishedIndex(Frozen):
    model: str
    # It shows every change up to this entry of the audit log, whose hash tells a store that was
    # restored from a backup.
    audit_seq: int = 0
    audit_hash: str = ""
    # The size of each segment, oldest first.
    segments: dict[str, int] = {}
    # The file that lists the memories in open conflicts.
    disputed: str | None = None

    @property
    def files(self) -> set[str]:
        return {*self.segments, *filter(None, [self.disputed])}


class PublishedCorpus(Frozen):
    privacy: Privacy
    # A disabled corpus has none. Format 1 names a folder.
    index: PublishedIndex | str | None
    # The number of erasures that have reached it.
    epoch: int


class Manifest(Frozen):
    format: int = FORMAT
    # What the analysts' copy shows: the store's two counters, and these corpora.
    revision: int = -1
    use_revision: int = -1
    in_analysts_copy: tuple[str, ...] = ()
    corpora: dict[str, PublishedCorpus] = {}

    def index_of(self, corpus: str) -> PublishedIndex | None:
        index = self.corpora[corpus].index if corpus in self.corpora else None
        return index if isinstance(index, PublishedIndex) else None


def read_manifest(home: Home) -> Manifest:
    """The same object for as long as the file is the same."""
    try:
        return _parsed(home.manifest.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return _parsed(b"{}")


def write_manifest(home: Home, manifest: Manifest) -> None:
    """Hold the store's lock from reading the manifest until here."""
    if manifest != read_manifest(home):
        home.published.mkdir(exist_ok=True)
        replace_file(home.manifest, manifest.model_dump_json())


def show(home: Home, name: str, corpus: PublishedCorpus | None) -> None:
    """Replace what is published of one corpus. Hold the store's lock."""
    manifest = read_manifest(home)
    every = manifest.corpora | {name: corpus}
    write_manifest(home, manifest.but(corpora={key: each for key, each in every.items() if each}))


@lru_cache(16)
def _parsed(content: bytes) -> Manifest:
    given = json.loads(content)
    if given.get("format", 1) > FORMAT:
        raise MemtendError("This home was published by a newer memtend. Upgrade this one.")
    return Manifest.model_validate(given)
