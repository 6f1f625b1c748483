"""A run, its model calls and what it amounted to."""

from enum import StrEnum

from pydantic import Field

from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.reading import Unreadable
from memtend.schemas.rebuild import Coverage

# Kept in place of a reply's body, so that a rerun knows without asking: the material must be
# split, it was declined, or the Batch API had no valid answer and a direct request must follow.
DID_NOT_FIT = "null"
DECLINED = '"declined"'
ASK_DIRECTLY = '"ask directly"'


class Pass(StrEnum):
    """The flows that hold a corpus while they work."""

    CURATE = "curate"
    CONSOLIDATE = "consolidate"
    FORGET = "forget"


class RunStatus(StrEnum):
    RUNNING = "running"
    COMPLETED = "completed"
    PLANNED = "planned"
    HELD = "held"
    STOPPED = "stopped"
    FAILED = "failed"
    CRASHED = "crashed"
    REJECTED = "rejected"
    PARTLY_UNDONE = "partly_undone"
    UNDONE = "undone"


class RunRecord(Frozen):
    id: str
    corpus: str
    flow: str
    actor: str
    status: RunStatus
    started_at: UtcTime
    finished_at: UtcTime | None = None
    error: str | None = None
    # The policy that it ran under, as JSON.
    policy: str | None = None
    prefect_run_id: str | None = None


class Spent(Frozen):
    calls: int = 0
    tokens: int = 0
    # None when a price is unknown.
    usd: float | None = 0


class ModelCall(Frozen):
    stage: str
    model: str
    called_at: UtcTime
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost_usd: float | None = None
    outcome: str

    @property
    def spent(self) -> Spent:
        return Spent(calls=1, tokens=self.prompt_tokens + self.completion_tokens, usd=self.cost_usd)


class Reply(Frozen):
    """An answer that has been paid for."""

    # A digest of the request, and the key of the transcript or batch that it was about.
    request: str
    topic: str
    body: str | None


class Estimate(Frozen):
    conversations: int
    calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    # None when the price is unknown.
    cost_usd: float | None = 0


class CheckResult(Frozen):
    suite: str
    name: str
    blocking: bool
    passed: bool
    failing_rows: int = 0
    # The check could not be evaluated, which counts as failing.
    errored: bool = False


class Reading(Frozen):
    """What came of the input. Notes and paths are for the terminal, never for Prefect."""

    read: int = 0
    unchanged: int = 0
    too_old: int = 0
    kept_out: int = 0
    passed_over: int = 0
    unreadable: tuple[Unreadable, ...] = ()
    notes: tuple[str, ...] = ()


class Verification(Frozen):
    entries: int
    # The newest link of the audit chain. Kept elsewhere, it also exposes a rolled-back store.
    head: str
    broken: str | None
    checks: tuple[CheckResult, ...]

    @property
    def passed(self) -> bool:
        return not self.broken and all(check.passed for check in self.checks if check.blocking)


class RunSummary(Frozen):
    """Counts from the rows that a run applied; for a dry run, from those that it would."""

    run_id: str
    corpus: str
    status: RunStatus
    reading: Reading = Reading()
    # Only of a rebuild.
    coverage: Coverage | None = Field(None, exclude_if=lambda given: given is None)
    conversations: dict[str, int] = {}
    operations: dict[str, int] = {}
    refusals: dict[str, int] = {}
    reviews: dict[str, int] = {}
    spent: Spent = Spent()
    # Conversations of the corpus that wait for the provider's Batch API.
    at_provider: int = 0
    checks: tuple[CheckResult, ...] = ()
    # What an operator should look at. None of them quotes users' text.
    findings: tuple[str, ...] = ()
    # What it did that may come as a surprise. Unlike a finding, it leaves the exit code at 0.
    notes: tuple[str, ...] = ()
