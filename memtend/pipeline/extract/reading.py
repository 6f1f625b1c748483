"""Reading files into the store."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from memtend.errors import InputError, RecordError
from memtend.pipeline.extract.intake import ConversationIntake
from memtend.pipeline.extract.source_files import SourceFile, list_sources
from memtend.pipeline.runs.run import Run
from memtend.schemas.base import in_utc
from memtend.schemas.conversation import Conversation
from memtend.schemas.counts import Extracted
from memtend.schemas.intake import Redo
from memtend.schemas.reading import ReadOptions, Unreadable
from memtend.schemas.run import Reading
from memtend.sources.reader import Reader
from memtend.store.tables import conversations, sweeps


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


def extract(run: Run, selection: Selection) -> Extracted:
    if selection.redo:
        with run.store.write() as tx:
            conversations.retry_failed(tx, run.corpus.name)
    intake = ConversationIntake(
        run.store, run.corpus, run.policy, run_id=run.id, redo=selection.redo
    )
    reading = Reading()
    if selection.paths:
        reading = read_paths(intake, selection)
    elif run.policy.sources:
        reading = _read_changed_files(run, intake, selection)
    run.report.note_reading(reading)
    if skipped := len(reading.unreadable):
        run.report.note(f"{skipped} of the records could not be read.")
    return Extracted(read=reading.read, unchanged=reading.unchanged, unreadable=skipped)


def read_paths(intake: ConversationIntake, selection: Selection) -> Reading:
    reader = Reader(selection.options)

    def found() -> Iterator[Conversation]:
        try:
            yield from reader.conversations(selection.paths)
        except InputError as error:
            raise RecordError(str(error)) from error

    return _take(intake, selection, reader, found())


def _read_changed_files(run: Run, intake: ConversationIntake, selection: Selection) -> Reading:
    """Files are stamped before they are read, so one that grows meanwhile is read again."""
    name, reader = run.corpus.name, Reader(selection.options)
    sources = list_sources(run.home, run.policy.but(read=selection.options))
    run.report.note(*sources.findings)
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
    intake: ConversationIntake, selection: Selection, reader: Reader, found: Iterable[Conversation]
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
