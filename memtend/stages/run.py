"""A run: one pass over one corpus, under that corpus's lock."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from pydantic import SecretStr

from memtend.engines.interface import Engine
from memtend.errors import MemtendError, OvertakenError, SpendCapError, without_text
from memtend.home import Home
from memtend.rules.policy_checks import require_sound
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import new_id
from memtend.schemas.plan import PIPELINE, Plan
from memtend.schemas.policy import Policy
from memtend.schemas.run import CheckResult, Pass, Reading, RunRecord, RunStatus, RunSummary
from memtend.stages.corpus import redactor_for, require_enabled, require_recorded_engine
from memtend.warehouse import claims, corpora, ledger, runs, tombstones
from memtend.warehouse.store import Store, Transaction

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers(Protocol):
    """Where the stateless stages run."""

    @property
    def count(self) -> int: ...

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]: ...


class ThisProcess:
    count = 1

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        return [work(job) for job in jobs]


class Progress(NamedTuple):
    done: int = 0
    total: int = 0


class Run:
    def __init__(self, home: Home, corpus: Corpus, policy: Policy, *, approved: bool) -> None:
        self.id = new_id()
        self.home, self.corpus, self.policy, self.approved = home, corpus, policy, approved
        # A dry run works on a scratch `store`, but its plans and its costs go to the real one.
        self.store = self.real_store = Store(home)
        self.redactor = redactor_for(home, corpus, policy)
        self.workers: Workers = ThisProcess()
        self.api_key = SecretStr(os.environ.get("OPENAI_API_KEY", ""))
        self.pace: Callable[[], None] | None = None
        self.status = RunStatus.COMPLETED
        self.reading = Reading()
        self.checks: dict[tuple[str, str], CheckResult] = {}
        self.findings: list[str] = []
        self.epoch = 0
        self.progress = Progress()
        self.summary = RunSummary(run_id=self.id, corpus=corpus.name, status=RunStatus.RUNNING)

    @property
    def is_dry(self) -> bool:
        return self.store is not self.real_store

    @cached_property
    def engine(self) -> Engine:
        if self.policy.model.name:
            from memtend.engines.llm.engine import LlmEngine

            return LlmEngine(self.corpus.privacy, self.policy, self.api_key)
        from memtend.engines.local.engine import LocalEngine

        return LocalEngine(self.corpus.privacy, self.policy)

    def plan(self) -> Plan:
        return Plan(run_id=self.id, corpus=self.corpus.name, actor=PIPELINE)

    def note_checks(self, results: Sequence[CheckResult]) -> None:
        """A check that failed on one batch stays failed for the run."""
        for result in results:
            earlier = self.checks.get((result.suite, result.name), result.but(failing_rows=0))
            self.checks[result.suite, result.name] = result.but(
                passed=earlier.passed and result.passed,
                failing_rows=earlier.failing_rows + result.failing_rows,
            )

    def begin_batch(self, tx: Transaction) -> None:
        require_enabled(corpora.get(tx, self.corpus.name))
        self.epoch = tombstones.epoch(tx, self.corpus.name)

    @contextmanager
    def unless_overtaken(self) -> Iterator[None]:
        """Drop a batch that an erasure overtook. What is left of it comes round again."""
        try:
            yield
        except OvertakenError:
            if self.is_dry:
                raise
            self.release_claims()

    @contextmanager
    def until_spend_cap(self) -> Iterator[None]:
        try:
            yield
        except SpendCapError as cap:
            self.release_claims()
            self.status = RunStatus.STOPPED
            self.findings.append(str(cap))

    def release_claims(self) -> None:
        if not self.is_dry:
            with self.store.write(published=False) as tx:
                claims.release(tx, self.corpus.name)


@contextmanager
def running(
    home: Home,
    name: str,
    flow: Pass,
    *,
    approved: bool = False,
    dry: bool = False,
    prefect_run_id: str | None = None,
) -> Iterator[Run]:
    """Hold the corpus for one pass. Afterwards `run.summary` says what came of it."""
    store, policy = Store(home), home.policy(name)
    with store.read() as tx:
        corpus = corpora.get(tx, name)
    require_enabled(corpus)
    require_sound(policy)
    if flow is not Pass.FORGET:
        require_recorded_engine(corpus, policy)
    run = Run(home, corpus, policy, approved=approved)

    with home.lock(f"corpus-{name}"), ExitStack() as stack:
        store.remove_scratch_copies()
        with store.write() as tx:
            runs.mark_crashed(tx, name)
            claims.recover(tx, name, policy.intake.max_crashes)
            runs.start(tx, _record(run, flow, prefect_run_id))
            run.begin_batch(tx)
        try:
            if dry:
                run.store = stack.enter_context(store.scratch_copy())
            yield run
        except (Exception, KeyboardInterrupt) as error:
            _fail(run, error)
            raise
        _finish(run)


def _record(run: Run, flow: Pass, prefect_run_id: str | None) -> RunRecord:
    # The allow-list and the sources can name people, and the URL can hold a password.
    private = {"redaction": True, "sources": True, "model": {"base_url": True}}
    return RunRecord(
        id=run.id,
        corpus=run.corpus.name,
        flow=flow,
        actor=PIPELINE,
        status=RunStatus.RUNNING,
        started_at=datetime.now(UTC),
        policy=run.policy.model_dump_json(exclude=private),  # type: ignore[arg-type]
        prefect_run_id=prefect_run_id,
    )


def _fail(run: Run, error: BaseException) -> None:
    """If a conversation may be to blame, the claims stay, so the batch is halved next time."""
    foreseen = isinstance(error, MemtendError) and not error.may_be_the_batch
    if foreseen or isinstance(error, KeyboardInterrupt):
        run.release_claims()
    with run.real_store.write() as tx:
        runs.finish(tx, run.id, RunStatus.FAILED, without_text(error))


def _finish(run: Run) -> None:
    status = RunStatus.PLANNED if run.is_dry else run.status
    with run.real_store.write() as tx:
        runs.finish(tx, run.id, status)
        spent = ledger.spent_by_run(tx, run.id)
    with run.store.read() as tx:
        applied = runs.summarise(tx, run.id)
    findings = list(dict.fromkeys(run.findings))
    if failed := applied.conversations.get("failed"):
        findings.append(
            f"{failed} of the conversations failed. The `conversations` view says why, and "
            "--redo failed tries them again."
        )
    run.summary = applied.but(
        status=status,
        spent=spent,
        reading=run.reading,
        checks=tuple(run.checks.values()),
        findings=tuple(findings),
    )
