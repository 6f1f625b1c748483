"""What each task returns: ids and counts, and never any text.

A batch's counts are its id too, so one task's result is the next one's argument.
"""

from memtend.schemas.base import Frozen
from memtend.schemas.batch import BatchId


class Extracted(Frozen):
    read: int
    unchanged: int
    unreadable: int


class Collected(Frozen):
    replies: int
    # Batches that the provider is still at.
    unfinished: int


class Claimed(BatchId):
    conversations: int = 0
    memories: int = 0
    # How far the run had come before this batch.
    done: int
    total: int


class Checked(BatchId):
    passed: int
    failed: int


class Summarized(BatchId):
    summaries: int
    lines: int
    failed: int
    # Conversations that an earlier run had already taken through this stage.
    resumed: int


class Curated(BatchId):
    candidates: int
    refused: int
    failed: int
    resumed: int
    # Conversations that left the batch, to wait for the provider's Batch API.
    deferred: int = 0


class Planned(BatchId):
    changes: int
    questions: int
    refused: int


class Applied(BatchId):
    changes: int
    stale: int
    held: int


class Forgotten(Frozen):
    due: int
    past_retention: int
    plans: tuple[Planned, ...]


class Unlearnt(Frozen):
    conversations: int
    unread: int
    memories: int


class Compared(Frozen):
    changes: int
    plans: tuple[Planned, ...]


class Published(Frozen):
    # Recall indexes, and the analysts' copy.
    rebuilt: int
