"""How much of a corpus a rebuild can learn again."""

from enum import StrEnum

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.intake import TrackedConversation

# A rebuild is a dry run of the curate flow, and is recorded under this name.
REBUILD = "rebuild"


class Stay(StrEnum):
    """Why a memory is not learnt again."""

    NOT_LEARNT = "not_learnt"
    DECIDED = "decided"
    DISPUTED = "disputed"
    UNREAD = "unread"
    HISTORY = "history"


class LearntConversation(TrackedConversation):
    # When its watermark last moved.
    learnt_at: UtcTime


class Unread(Frozen):
    """A conversation that was learnt from once, and could not be again."""

    id: str | None
    reason: str


class Coverage(Frozen):
    """Conversations' ids are for the terminal, never for Prefect."""

    from_sources: int = 0
    from_transcripts: int = 0
    # Never learnt from, and so left to the next run.
    new: int = 0
    unread: tuple[Unread, ...] = ()
    staying: dict[Stay, int] = {}
