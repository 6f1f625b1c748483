"""Reading files, objects and tables into the store."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from memtend.errors import InputError, RecordError
from memtend.pipeline.extract.intake import ConversationIntake, Progress
from memtend.pipeline.extract.listing import SourceListing, Stamper, list_sources
from memtend.pipeline.runs.run import Run
from memtend.schemas.base import in_utc
from memtend.schemas.conversation import Conversation
from memtend.schemas.corpus import Corpus
from memtend.schemas.counts import Extracted
from memtend.schemas.intake import Redo
from memtend.schemas.policy import Policy
from memtend.schemas.reading import ReadOptions
from memtend.schemas.run import Reading
from memtend.sources.connectors import urls
from memtend.sources.connectors.files import locate
from memtend.sources.connectors.urls import BlockReader
from memtend.sources.databases import followed_table
from memtend.sources.reader import Reader
from memtend.store.database import Store, Transaction
from memtend.store.tables import conversations, positions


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
    blocks = run.resources.read_block
    reading, findings = read_into(run.store, run.corpus, run.policy, selection, blocks, run.id)
    run.report.note_reading(reading)
    run.report.note(*findings)
    if skipped := len(reading.unreadable):
        run.report.note(f"{skipped} of the records could not be read.")
    return Extracted(read=reading.read, unchanged=reading.unchanged, unreadable=skipped)


def read_into(
    store: Store,
    corpus: Corpus,
    policy: Policy,
    selection: Selection,
    blocks: BlockReader | None,
    run_id: str | None = None,
) -> tuple[Reading, list[str]]:
    """What came of the input, and a finding for each of the corpus's sources that failed."""
    extraction = _Extraction(store, corpus, policy, selection, blocks, run_id)
    if selection.paths:
        extraction.read_paths()
        return extraction.reading(), []
    listing = extraction.read_sources()
    return extraction.reading(*listing.notes), listing.findings


class _Extraction:
    def __init__(
        self,
        store: Store,
        corpus: Corpus,
        policy: Policy,
        selection: Selection,
        blocks: BlockReader | None,
        run_id: str | None,
    ) -> None:
        self._home, self._corpus = store.home, corpus.name
        self._selection, self._blocks = selection, blocks
        self._policy = policy.but(read=selection.options)
        self._reader = Reader(selection.options, blocks)
        self._intake = ConversationIntake(store, corpus, policy, run_id=run_id, redo=selection.redo)
        self._stamper = Stamper(store.home, self._policy, selection.subject)
        self._counts = Counter[str]()
        with store.read() as tx:
            self._stamps = set() if selection.redo else positions.stamps(tx, corpus.name)
            self._cursors = {} if selection.redo else positions.cursors(tx, corpus.name)

    def reading(self, *notes: str) -> Reading:
        return Reading().but(
            **self._counts,
            passed_over=self._reader.passed_over,
            unreadable=tuple(self._reader.unreadable),
            notes=(*self._reader.notes, *notes),
        )

    def read_paths(self) -> None:
        """Someone named these, so a fault stops the run. Local files are always read."""
        paths, options = self._selection.paths, self._selection.options
        local = [path for path in paths if not urls.scheme_of(path)]
        listing = SourceListing()
        try:
            for url in filter(urls.is_object_url, paths):
                found = locate([url], options, self._blocks)
                listing.files[self._stamper.source(url)] = self._stamper.files(found)
            files = locate(local, options, None) | listing.changed(self._stamps)
            places = [path for path in paths if not urls.is_database_url(path)]
            # Beside objects that were read before, a new one that holds nothing is no fault.
            known = sum(
                each.stamp in self._stamps for one in listing.files.values() for each in one
            )
            if known:
                self._reader.notes.append(f"Objects unchanged since they were read: {known:,}.")
            in_files = self._reader.conversations_in(files, [] if known else places)
            self._take(in_files, partial(self._stamp, listing) if listing.files else None)
            for url in filter(urls.is_database_url, paths):
                self._read_table(url, Path())
        except InputError as error:
            raise RecordError(str(error)) from error

    def read_sources(self) -> SourceListing:
        """Files are stamped before they are read, so one that grows meanwhile is read again."""
        listing = list_sources(self._home, self._policy, self._stamper, self._blocks)
        if changed := listing.changed(self._stamps):
            self._take(self._reader.unattended(changed), partial(self._stamp, listing))
        for number, url in listing.databases.items():
            with listing.trying(number):
                self._read_table(url, self._home.root, needs_cursor=True)
        return listing

    def _read_table(self, url: str, start: Path, *, needs_cursor: bool = False) -> None:
        if not needs_cursor and not self._selection.options.cursor:
            self._take(self._reader.conversations([url]))
            return
        with followed_table(url, self._selection.options, self._blocks, start) as table:
            key = self._stamper.table(table.database)
            for rows, position in table.pages(self._cursors.get(key)):
                found = self._reader.conversations_of_rows(table.database.name, rows)
                move = partial(
                    positions.move_cursor, corpus=self._corpus, source=key, position=position
                )
                self._take(found, move)

    def _stamp(self, listing: SourceListing, tx: Transaction) -> None:
        read = {
            source: [each.stamp for each in files if each.location not in self._reader.unreached]
            for source, files in listing.files.items()
        }
        positions.replace_stamps(tx, self._corpus, read, of_settings=not self._selection.paths)

    def _take(self, found: Iterable[Conversation], then: Progress | None = None) -> None:
        # What `since` leaves out has not been read.
        taken = self._intake.take(self._selected(found), None if self._selection.since else then)
        self._counts.update(read=taken.read, unchanged=taken.unchanged, kept_out=taken.kept_out)

    def _selected(self, found: Iterable[Conversation]) -> Iterator[Conversation]:
        since = self._selection.since and in_utc(self._selection.since)
        for said in found:
            if since and max(said.times, default=since) < since:
                self._counts["too_old"] += 1
            else:
                yield said.but(subject=said.subject or self._selection.subject)
