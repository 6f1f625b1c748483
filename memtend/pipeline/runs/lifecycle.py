"""Beginning a run, stopping it early, and recording how it ended."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime

from filelock import Timeout

from memtend.errors import BusyError, MemtendError, OvertakenError, SpendCapError, without_text
from memtend.home import Home
from memtend.pipeline.runs.report import RunReport
from memtend.pipeline.runs.run import Resources, Run, under_way
from memtend.rules.corpus_gates import require_enabled, require_recorded_engine
from memtend.rules.policy_checks import require_sound
from memtend.schemas.memory import new_id
from memtend.schemas.plan import PIPELINE
from memtend.schemas.policy import Policy
from memtend.schemas.rebuild import REBUILD
from memtend.schemas.run import Pass, RunRecord, RunStatus, RunSummary
from memtend.store.database import Store
from memtend.store.tables import batches, claims, corpora, provider_batches, runs


@contextmanager
def running(
    home: Home,
    name: str,
    flow: str,
    *,
    approved: bool,
    dry: bool,
    prefect_run_id: str | None,
    resources: Callable[[Policy, ExitStack], Resources],
    wait: float = -1,
) -> Iterator[Run]:
    """Hold the corpus for one pass. Afterwards its report has the summary."""
    store, policy = Store(home), home.policy(name)
    with store.read() as tx:
        corpus = corpora.get(tx, name)
    require_enabled(corpus)
    require_sound(policy)
    if flow is not Pass.FORGET:
        require_recorded_engine(corpus, policy)

    # A rebuild is a dry run whose losses a person weighs, by applying it.
    is_rebuild = flow == REBUILD
    approved, dry = approved or is_rebuild, dry or is_rebuild
    with _holding(home, name, wait), ExitStack() as stack:
        record, report = _record(name, policy, flow, prefect_run_id), RunReport()
        store.remove_scratch_copies()
        with store.write() as tx:
            require_enabled(corpora.get(tx, name))
            runs.mark_crashed(tx, name)
            claims.recover(tx, name, policy.intake.max_crashes)
            runs.start(tx, record)
        try:
            working = stack.enter_context(store.scratch_copy()) if dry else store
            lent = Resources() if flow is Pass.FORGET else resources(policy, stack)
            run = Run(record.id, corpus, policy, approved, working, store, lent, report, is_rebuild)
            with under_way(run):
                yield run
        except (Exception, KeyboardInterrupt) as error:
            report.note(without_text(error))
            # The error that stopped the run is the one to report.
            with suppress(MemtendError):
                report.close(_fail(store, record, error))
            raise
        report.close(_finish(run))


@contextmanager
def unless_overtaken(run: Run) -> Iterator[None]:
    """Drop a batch that an erasure overtook. What is left of it comes round again."""
    try:
        yield
    except OvertakenError:
        if run.is_dry:
            raise
        with run.store.write(published=False) as tx:
            claims.release_overtaken(tx, run.corpus.name)


@contextmanager
def until_spend_cap(run: Run) -> Iterator[None]:
    try:
        yield
    except SpendCapError as cap:
        with run.store.write(published=False) as tx:
            claims.release(tx, run.corpus.name)
        run.report.end_as(RunStatus.STOPPED, str(cap))


def has_provider_batches(run: Run) -> bool:
    """A dry run leaves them alone, as collecting deletes the provider's copy."""
    with run.store.read() as tx:
        return not run.is_dry and bool(provider_batches.of_corpus(tx, run.corpus.name))


def _holding(home: Home, corpus: str, wait: float) -> AbstractContextManager[object]:
    try:
        return home.lock(f"corpus-{corpus}", wait).acquire()
    except Timeout:
        raise BusyError(
            f"Another run holds {corpus}. What was handed over is stored, and the next run learns "
            "from it. Or try again."
        ) from None


def _record(corpus: str, policy: Policy, flow: str, prefect_run_id: str | None) -> RunRecord:
    # The allow-list and the sources can name people, and the URL can hold a password.
    private = {"redaction": True, "sources": True, "model": {"base_url": True}}
    return RunRecord(
        id=new_id(),
        corpus=corpus,
        flow=flow,
        actor=PIPELINE,
        status=RunStatus.RUNNING,
        started_at=datetime.now(UTC),
        policy=policy.model_dump_json(exclude=private),  # type: ignore[arg-type]
        prefect_run_id=prefect_run_id,
    )


def _fail(store: Store, record: RunRecord, error: BaseException) -> RunSummary:
    """If a conversation may be to blame, the claims stay, so the batch is halved next time."""
    foreseen = isinstance(error, MemtendError) and not error.may_be_the_batch
    with store.write() as tx:
        if foreseen or isinstance(error, KeyboardInterrupt):
            claims.release(tx, record.corpus)
        batches.clear(tx, record.corpus)
        runs.finish(tx, record.id, RunStatus.FAILED, without_text(error))
        return runs.summarise(tx, record.id)


def _finish(run: Run) -> RunSummary:
    has_no_plan = run.is_rebuild and run.report.status is RunStatus.STOPPED
    status = RunStatus.PLANNED if run.is_dry and not has_no_plan else run.report.status
    with run.real_store.write() as tx:
        claims.release(tx, run.corpus.name)
        batches.clear(tx, run.corpus.name)
        runs.finish(tx, run.id, status)
        at_provider = provider_batches.conversations_waiting(tx, run.corpus.name)
        summary = runs.summarise(tx, run.id).but(at_provider=at_provider)
    if run.is_dry:
        with run.store.read() as tx:
            summary = runs.summarise(tx, run.id).but(status=status, spent=summary.spent)
    if failed := summary.conversations.get("failed"):
        run.report.note(
            f"{failed} of the conversations failed. The `conversations` view says why, and "
            "--redo failed tries them again."
        )
    return summary
