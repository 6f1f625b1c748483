"""A run: one pass over one corpus, under that corpus's lock."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from pydantic import SecretStr

from memtend.engines.interface import Engine
from memtend.engines.traffic import Traffic
from memtend.errors import NotFoundError
from memtend.home import Home
from memtend.pipeline.runs.report import RunReport
from memtend.pipeline.runs.workers import ThisProcess, Workers
from memtend.privacy.redactor import Redactor, redactor_for
from memtend.schemas.corpus import Corpus
from memtend.schemas.plan import PIPELINE, Plan
from memtend.schemas.policy import Policy
from memtend.sources.connectors.urls import BlockReader
from memtend.store.database import Store


@dataclass(frozen=True)
class Resources:
    """What a flow lends its run."""

    workers: Workers = field(default_factory=ThisProcess)
    api_key: SecretStr = field(
        default_factory=lambda: SecretStr(os.environ.get("OPENAI_API_KEY", ""))
    )
    # Waits for a turn at the model, where runs share a rate limit.
    wait_for_turn: Callable[[], None] | None = None
    # For the credentials of sources.
    read_block: BlockReader | None = None
    # Only a flow overlaps its stages, or leaves requests with the Batch API for a later run.
    in_flow: bool = False


@dataclass(frozen=True)
class Run:
    id: str
    corpus: Corpus
    policy: Policy
    approved: bool
    # A dry run works on a scratch `store`, but its plans and its costs go to the real one.
    store: Store
    real_store: Store
    resources: Resources
    report: RunReport
    is_rebuild: bool = False
    # What has no date of its own counts as said then.
    began_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def home(self) -> Home:
        return self.store.home

    @property
    def is_dry(self) -> bool:
        return self.store is not self.real_store

    @property
    def defers(self) -> bool:
        """Whether it drafts through the Batch API. A dry run is to show its plan now."""
        model = self.policy.model
        return bool(model.name) and model.batch and self.resources.in_flow and not self.is_dry

    @property
    def overlaps(self) -> bool:
        """Whether its stages overlap, which pays while this process waits for a model's replies."""
        waits_here = bool(self.policy.model.name) and not self.policy.scale_out.dask
        return waits_here and self.resources.in_flow and not self.defers

    @cached_property
    def traffic(self) -> Traffic:
        """What its stages share when they overlap."""
        return Traffic(self.policy.model.concurrency)

    @cached_property
    def redactor(self) -> Redactor:
        return redactor_for(self.home, self.corpus, self.policy)

    @cached_property
    def engine(self) -> Engine:
        if self.policy.model.name:
            from memtend.engines.llm.engine import LlmEngine

            return LlmEngine(self.corpus.privacy, self.policy, self.resources.api_key)
        from memtend.engines.local.engine import LocalEngine

        return LocalEngine(self.corpus.privacy, self.policy)

    def plan(self) -> Plan:
        return Plan(run_id=self.id, corpus=self.corpus.name, actor=PIPELINE)


_under_way: dict[str, Run] = {}


def run_of(run_id: str) -> Run:
    """A task is given an id. The run's locks and connections are in the process that began it."""
    if run_id not in _under_way:
        raise NotFoundError(f"Run {run_id} is not under way in this process. Start its flow.")
    return _under_way[run_id]


@contextmanager
def under_way(run: Run) -> Iterator[None]:
    _under_way[run.id] = run
    try:
        yield
    finally:
        del _under_way[run.id]
