"""A batch: the work of a run that becomes one plan."""

from memtend.schemas.base import Frozen
from memtend.schemas.intake import TrackedConversation
from memtend.schemas.summary import Transcript


class BatchId(Frozen):
    run: str
    # Counted from 1 within the run.
    number: int


class Batch(Frozen):
    id: BatchId
    # The number of erasures when it was claimed. One more, and nothing of it may be stored.
    epoch: int
    # Copies, as a conversation can grow while its batch is under way.
    conversations: tuple[TrackedConversation, ...] = ()
    transcripts: dict[str, Transcript] = {}
    # The stored memories that consolidation is to judge.
    memory_ids: tuple[str, ...] = ()
