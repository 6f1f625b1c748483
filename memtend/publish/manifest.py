"""The manifest of what is published. Readers need nothing else, and take no lock."""

from memtend.home import Home, replace_file
from memtend.schemas.base import Frozen
from memtend.schemas.corpus import Corpus
from memtend.schemas.policy import Privacy

# Readers serve this format and the earlier ones. Publish rebuilds an index of an earlier one.
INDEX_FORMAT = 2


class PublishedCorpus(Frozen):
    privacy: Privacy
    # The folder of its recall index. A disabled corpus has none.
    index: str | None
    # The number of erasures that have reached it.
    epoch: int


class Manifest(Frozen):
    revision: int = -1
    in_analysts_copy: tuple[str, ...] = ()
    corpora: dict[str, PublishedCorpus] = {}


def index_prefix(corpus: Corpus) -> str:
    """How the name of an index that shows the corpus as it is now begins."""
    return f"{corpus.name}-{corpus.revision}-"


def read_manifest(home: Home) -> Manifest:
    try:
        return Manifest.model_validate_json(home.manifest.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return Manifest()


def write_manifest(home: Home, manifest: Manifest) -> None:
    home.published.mkdir(exist_ok=True)
    replace_file(home.manifest, manifest.model_dump_json(indent=2))
