"""A request to erase, and its receipt."""

from enum import StrEnum

from memtend.schemas.base import Frozen, UtcTime


class Target(StrEnum):
    SUBJECT = "subject"
    CONVERSATION = "conversation"
    CORPUS = "corpus"


class ErasureStatus(StrEnum):
    REQUESTED = "requested"
    # The rows are gone, but the files may still hold their bytes.
    DELETED = "deleted"
    DONE = "done"


class Erasure(Frozen):
    id: str
    target: Target
    # None for every corpus.
    corpus: str | None
    # The keyed hash that everything derived from the subject or conversation carries.
    trace: str | None
    # A keyed hash of that, which outlives it, in the tombstone and on the receipt.
    digest: str | None = None
    actor: str
    requested_at: UtcTime
    status: ErasureStatus = ErasureStatus.REQUESTED
    memory_ids: tuple[str, ...] = ()
    removed: dict[str, int] = {}


class ProtectedLoss(Frozen):
    """A protected memory that an erasure deletes, or takes back to an earlier wording."""

    id: str
    corpus: str
    text: str
    becomes: str | None


class Preview(Frozen):
    target: Target
    removed: dict[str, int]
    protected: tuple[ProtectedLoss, ...]


class Receipt(Frozen):
    request_id: str
    target: Target
    requested_at: UtcTime
    removed: dict[str, int]
    checked: tuple[str, ...] = ()
    out_of_reach: tuple[str, ...] = ()
    # By these, `memtend restore` erases the same from a backup. They name nobody.
    codes: tuple[str, ...] = ()
