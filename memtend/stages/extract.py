"""Extract: reading files into the store, and drawing what is due from it in batches."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memtend.engines.llm.estimate import estimate
from memtend.errors import InputError, RecordError
from memtend.home import Home
from memtend.schemas.base import in_utc
from memtend.schemas.conversation import Conversation
from memtend.schemas.intake import Redo, Tracked
from memtend.schemas.policy import Privacy
from memtend.schemas.reading import ReadOptions, Unreadable
from memtend.schemas.run import Estimate, Reading
from memtend.schemas.summary import Transcript
from memtend.sources.reader import Reader
from memtend.stages import corpus as corpus_stage
from memtend.stages.intake import Intake
from memtend.stages.run import Progress, Run
from memtend.stages.source_files import SourceFile, survey
from memtend.warehouse import claims, conversations, memories, sweeps
from memtend.warehouse.store import Store


@dataclass(frozen=True)
class Selection:
    """Which conversations to read, and how."""

    # With none, a run reads what is new in the corpus's own `sources`.
    paths: Sequence[str]
    options: ReadOptions
    # For the conversations that name no subject of their own.
    subject: str | None = None
    since: datetime | None = None
    redo: Redo | None = None


@dataclass(frozen=True)
class Batch:
    tracked: Sequence[Tracked]
    transcripts: dict[str, Transcript]
    # Conversations that the model failed on, with the reason.
    failures: dict[str, str] = field(default_factory=dict)


def extract(run: Run, selection: Selection) -> None:
    if selection.redo:
        with run.store.write() as tx:
            conversations.retry_failed(tx, run.corpus.name)
    intake = Intake(run.store, run.corpus, run.policy, run_id=run.id, redo=selection.redo)
    if selection.paths:
        run.reading = _read(intake, selection)
    elif run.policy.sources:
        run.reading = _read_changed_files(run, intake, selection)
    if skipped := len(run.reading.unreadable):
        run.findings.append(f"{skipped} of the records could not be read.")


def due_batches(run: Run, limit: int | None = None) -> Iterator[Batch]:
    """Oldest first, until none is due. Suggestions alone make an empty batch."""
    done, first = 0, True
    while limit is None or done < limit:
        left = limit and limit - done
        with run.store.write(published=False) as tx:
            run.begin_batch(tx)
            due = claims.count_due(tx, run.corpus.name)
            run.progress = Progress(done, done + min(due, left or due))
            size = run.policy.intake.batch_size
            tracked = claims.claim(tx, run.corpus.name, min(size, left or size))
            if not tracked and not (first and memories.suggested(tx, run.corpus.name)):
                return
            transcripts = conversations.transcripts(tx, tracked)
        yield Batch(tracked, {transcript.key: transcript for transcript in transcripts})
        done, first = done + len(tracked), False


def estimate_run(
    home: Home, name: str, privacy: Privacy | None, selection: Selection, limit: int | None
) -> tuple[Estimate, Reading]:
    """Read into a scratch copy, and price what would then be due."""
    policy = home.policy(name)
    with Store.create(home).scratch_copy() as scratch:
        corpus, _ = corpus_stage.ensure(scratch, name, privacy)
        reading = _read(Intake(scratch, corpus, policy, redo=selection.redo), selection)
        with scratch.read() as tx:
            due, size = claims.due(tx, name)[:limit], policy.intake.batch_size
            transcripts = (
                transcript
                for start in range(0, len(due), size)
                for transcript in conversations.transcripts(tx, due[start : start + size])
            )
            return estimate(transcripts, corpus.privacy, policy), reading


def _read(intake: Intake, selection: Selection) -> Reading:
    reader = Reader(selection.options)

    def found() -> Iterator[Conversation]:
        try:
            yield from reader.conversations(selection.paths)
        except InputError as error:
            raise RecordError(str(error)) from error

    return _take(intake, selection, reader, found())


def _read_changed_files(run: Run, intake: Intake, selection: Selection) -> Reading:
    """Files are stamped before they are read, so one that grows meanwhile is read again."""
    name, reader = run.corpus.name, Reader(selection.options)
    sources = survey(run.home, run.policy.but(read=selection.options))
    run.findings += sources.findings
    with run.store.read() as tx:
        known = set() if selection.redo else sweeps.stamps(tx, name)
    changed = [file for file in sources.files if file.stamp not in known]
    reading = _take(intake, selection, reader, _each_on_its_own(reader, changed))
    if changed and not selection.since:
        with run.store.write(published=False) as tx:
            sweeps.replace_stamps(tx, name, [file.stamp for file in sources.files])
    return reading


def _each_on_its_own(reader: Reader, files: Sequence[SourceFile]) -> Iterator[Conversation]:
    """Nobody is there to take a bad file away, so it must not hold up the others."""
    for file in files:
        conversations_in_it = reader.conversations_of(file.path, named=file.named)
        try:
            yield from conversations_in_it
        except InputError as error:
            skipped = Unreadable(path=str(file.path), position="whole file", reason=str(error))
            reader.unreadable.append(skipped)


def _take(
    intake: Intake, selection: Selection, reader: Reader, found: Iterable[Conversation]
) -> Reading:
    since = selection.since and in_utc(selection.since)
    too_old = 0

    def selected() -> Iterator[Conversation]:
        nonlocal too_old
        for said in found:
            if since and max(said.times, default=since) < since:
                too_old += 1
            else:
                yield said.but(subject=said.subject or selection.subject)

    return intake.take(selected()).but(
        too_old=too_old,
        passed_over=reader.passed_over,
        unreadable=tuple(reader.unreadable),
        notes=tuple(reader.notes),
    )
