"""What `memtend status` reports."""

from memtend.schemas.base import Frozen
from memtend.schemas.corpus import EngineChoice
from memtend.schemas.policy import Privacy
from memtend.schemas.run import RunRecord


class CorpusStatus(Frozen):
    name: str
    privacy: Privacy
    enabled: bool
    engine: EngineChoice
    memories: int
    tokens: int
    conversations: dict[str, int]
    open_reviews: dict[str, int]
    last_run: RunRecord | None
