"""Reading one subject's memories from the store. Another's are answered like none at all."""

from collections.abc import Iterable, Mapping
from itertools import islice

from memtend.errors import NotFoundError
from memtend.home import Home
from memtend.recall.indexing import metadata_labels
from memtend.rules.corpus_gates import require_enabled
from memtend.schemas.base import storable
from memtend.schemas.live import MemoryChange, MemoryPage, StoredMemory
from memtend.schemas.memory import Memory, Status
from memtend.schemas.metadata import checked_metadata
from memtend.schemas.policy import Privacy
from memtend.schemas.requests import Listing
from memtend.store.database import Store, Transaction
from memtend.store.tables import audit, corpora, memories


class NoSuchMemoryError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("There is no such memory, or it is not this subject's.")


def owned(tx: Transaction, corpus: str, owner: str | None, memory_id: str) -> Memory:
    memory = memories.by_id(tx, [storable(memory_id)]).get(memory_id)
    if not memory or (memory.corpus, memory.subject) != (corpus, owner):
        raise NoSuchMemoryError
    return memory


def get(home: Home, corpus: str, subject: str | None, memory_id: str) -> StoredMemory:
    with Store(home).read() as tx:
        memory = owned(tx, corpus, _owner(tx, corpus, subject), memory_id)
    if memory.status is not Status.ACTIVE:
        _require_a_part_in([memory], home, subject)
    return StoredMemory.of(memory)


def history(home: Home, corpus: str, subject: str | None, memory_id: str) -> list[MemoryChange]:
    with Store(home).read() as tx:
        owner, entries = _owner(tx, corpus, subject), audit.of_memory(tx, storable(memory_id))
        images = [*memories.by_id(tx, [storable(memory_id)]).values()]
    images += (image for entry in entries for image in (entry.before, entry.after) if image)
    if {(image.corpus, image.subject) for image in images} != {(corpus, owner)}:
        raise NoSuchMemoryError
    _require_a_part_in(images, home, subject)
    return [
        MemoryChange(
            operation=entry.operation,
            recorded_at=entry.recorded_at,
            run_id=entry.run_id,
            before=entry.before.text if entry.before else None,
            after=entry.after.text if entry.after else None,
        )
        for entry in entries
    ]


def page(home: Home, corpus: str, listing: Listing) -> MemoryPage:
    wanted = set(metadata_labels(checked_metadata(listing.metadata or {})))
    before = int(listing.cursor) if listing.cursor else None
    with Store(home).read() as tx:
        owner = _owner(tx, corpus, listing.subject)
        theirs = memories.newest_first(
            tx, corpus, owner, before=before, ended_too=listing.ended_too
        )
        fitting = ((arrival, m) for arrival, m in theirs if wanted <= _labels(m))
        found = list(islice(fitting, listing.limit + 1))
    shown = found[: listing.limit]
    return MemoryPage(
        memories=tuple(StoredMemory.of(memory) for _, memory in shown),
        next_cursor=str(shown[-1][0]) if found[listing.limit :] else None,
    )


def of_anyone(home: Home, corpus: str, memory_ids: Iterable[str]) -> list[StoredMemory]:
    """For an application that holds the home, and names memories by their ids alone."""
    with Store(home).read() as tx:
        require_enabled(corpora.get(tx, corpus))
        found = memories.by_id(tx, map(storable, memory_ids)).values()
    return [StoredMemory.of(memory) for memory in found if memory.corpus == corpus]


def as_last_seen(home: Home, corpus: str, memory_id: str) -> StoredMemory | None:
    """Like `of_anyone`, but a deleted one too, for as long as the audit log has it."""
    with Store(home).read() as tx:
        entries = audit.of_memory(tx, storable(memory_id))
    images = (image for entry in reversed(entries) for image in (entry.after, entry.before))
    last = next((image for image in images if image and image.corpus == corpus), None)
    return StoredMemory.of(last) if last else next(iter(of_anyone(home, corpus, [memory_id])), None)


def subjects_labelled(home: Home, corpus: str, metadata: Mapping[str, object]) -> list[str]:
    with Store(home).read() as tx:
        return memories.subjects_labelled(tx, corpus, checked_metadata(metadata))


def _require_a_part_in(images: Iterable[Memory], home: Home, subject: str | None) -> None:
    """In a shared corpus, a subject sees what agents are served and what they said themselves."""
    theirs = home.subject_hash(subject)
    if subject and not any(
        image.subject or any(cited.subject_hash == theirs for cited in image.citations)
        for image in images
    ):
        raise NoSuchMemoryError


def _labels(memory: Memory) -> set[str]:
    return set(metadata_labels(memory.metadata, *memory.earlier_metadata))


def _owner(tx: Transaction, name: str, subject: str | None) -> str | None:
    """In a shared corpus no memory has a subject."""
    corpus = corpora.get(tx, name)
    require_enabled(corpus)
    return subject if corpus.privacy is Privacy.PERSONAL else None
