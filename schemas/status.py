"""How a home stands: what `memtend status` reports, and what the sweep goes by."""

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.corpus import EngineChoice
from memtend.schemas.policy import Privacy
from memtend.schemas.run import Pass, RunRecord


class CorpusStatus(Frozen):
    name: str
    privacy: Privacy
    enabled: bool
    engine: EngineChoice
    memories: int
    tokens: int
    conversations: dict[str, int]
    # For how long the oldest conversation that is due has been. 0 if none is.
    backlog_age_seconds: float
    open_reviews: dict[str, int]
    last_run: RunRecord | None
    # The sweep leaves these alone.
    never_run_by_hand: tuple[Pass, ...]


class Workload(Frozen):
    """What monitoring is told of a corpus."""

    corpus: str
    backlog_conversations: int
    backlog_age_seconds: float
    open_reviews: int
    model_calls: int
    model_tokens: int
    model_cost_usd: float


class Sweep(Frozen):
    swept_at: UtcTime
    # The name of the deployments that serve this home.
    swept_by: str


class Backlog(Frozen):
    """The work that a corpus has waiting, and what has been done about it."""

    changed_files: int = 0
    grown_tables: int = 0
    conversations: int = 0
    provider_batches: int = 0
    suggestions: int = 0
    # Memories that consolidation has not seen as they now are.
    unjudged: int = 0
    changed_since_consolidation: bool = False
    core_over_budget: bool = False
    consolidation_held: bool = False
    # When each pass last started, whatever came of it. Dry runs do not count.
    last_started: dict[Pass, UtcTime] = {}
    succeeded: frozenset[Pass] = frozenset()
    running: frozenset[Pass] = frozenset()


class DuePass(Frozen):
    """A pass that is due."""

    flow: Pass
    reason: str
    parameters: dict[str, int | bool] = {}
