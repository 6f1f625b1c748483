"""A home on this machine. What writes is imported on first use, so that a reader starts quickly."""

import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from memtend.client.backend import Sender, Which
from memtend.client.prefixes import Prefixes
from memtend.client.usage import UseCounter
from memtend.client.write_queue import WriteQueue
from memtend.errors import GateError, InputError, MemtendError, OvertakenError
from memtend.home import Home
from memtend.publish.manifest import read_manifest
from memtend.recall.as_of import day_or_moment
from memtend.recall.index_cache import IndexCache
from memtend.recall.sections import by_section
from memtend.schemas.conversation import Conversation
from memtend.schemas.corpus import Corpus
from memtend.schemas.erasure import Receipt
from memtend.schemas.live import (
    Learnt,
    MemoryChange,
    MemoryPage,
    Prefix,
    StoredMemory,
    Suggestion,
)
from memtend.schemas.memory import Memory
from memtend.schemas.metadata import checked_metadata
from memtend.schemas.policy import Privacy
from memtend.schemas.reading import ReadOptions
from memtend.schemas.recall import Recall
from memtend.schemas.requests import (
    Browsing,
    Chat,
    Correction,
    Erasing,
    Listing,
    NewCorpus,
    NewMemory,
    Proposal,
    Question,
)
from memtend.schemas.run import Reading
from memtend.store.database import Store
from memtend.store.tables import corpora

if TYPE_CHECKING:
    from memtend.actions.live import Write


class LocalBackend:
    def __init__(self, home: Home, *, create: bool = False) -> None:
        if create:
            home.policy()  # Bad settings are reported before anything is created.
            Store.create(home)
        self._home = home
        self._indexes = IndexCache(home)
        self._prefixes = Prefixes(home, self._indexes)
        self._usage = UseCounter(home)
        # Apart, so that no small write waits while a long conversation is redacted.
        self._writes, self._handovers = WriteQueue(), WriteQueue()
        # As they were at the last write, which checks that they still are.
        self._corpora: dict[str, Corpus] = {}
        self._suggesting = threading.Lock()

    def create_corpus(self, corpus: str, asked: NewCorpus) -> None:
        from memtend.actions.manage_corpus import ensure
        from memtend.pipeline.indexing import catch_up

        if ensure(Store(self._home), corpus, asked.privacy)[1] or not self._is_published(corpus):
            catch_up(Store(self._home), corpus)

    def confirm_corpus(self, corpus: str, asked: NewCorpus) -> None:
        from memtend.actions.manage_corpus import require_privacy

        require_privacy(self._corpus(corpus), asked.privacy)

    def recall(self, corpus: str, asked: Question) -> Recall:
        found = self._indexes.latest(corpus).index.recall(
            asked.query,
            subject=asked.subject,
            budget=asked.budget,
            now=datetime.now(UTC),
            project=self._indexes.project_named(corpus, asked.project),
            tech=asked.tech,
            kind=asked.kind,
            metadata=asked.metadata and checked_metadata(asked.metadata),
            exclude=asked.exclude,
            as_of=day_or_moment(asked.as_of) if asked.as_of else None,
            limit=asked.limit,
            only_relevant=asked.only_relevant,
        )
        self._usage.answered(corpus, asked.query, found)
        return found

    def browse(self, corpus: str, asked: Browsing) -> Recall:
        memories, total = self._indexes.latest(corpus).index.listing(
            subject=asked.subject, now=datetime.now(UTC), kind=asked.kind
        )
        found = by_section(memories, total, asked.budget)
        self._usage.answered(corpus, "", found)
        return found

    def prefix(self, corpus: str, chat: Chat) -> Prefix:
        snapshot = self._prefixes.of(corpus, chat.chat_id, chat.subject)
        self._usage.served(corpus, snapshot.memory_ids)
        return Prefix(text=snapshot.text, memory_ids=snapshot.memory_ids)

    def compacted(self, corpus: str, chat: Chat) -> bool:
        return self._prefixes.refresh(corpus, chat.chat_id, chat.subject)

    def read_options(self, corpus: str) -> ReadOptions:
        return self._home.policy(corpus).read

    def submit(self, corpus: str, said: Sequence[Conversation]) -> Reading:
        return self._handovers.write(self._submit_all, corpus, said)

    def learn_now(self, corpus: str, said: Sequence[Conversation]) -> Learnt:
        from memtend.actions.learn_now import learn_now

        return learn_now(self._home, corpus, said)

    def suggest(self, corpus: str, proposal: Proposal, by: Sender) -> Suggestion:
        note = NewMemory.model_construct(**dict(proposal))
        return self._suggest(corpus, note, by, proposal.replaces)

    def remember(self, corpus: str, note: NewMemory, by: Sender) -> StoredMemory:
        if not self.reaches_only(note.subject, corpus):
            return self._proposed(corpus, note, by, replaces=None)
        return self._write(corpus, note.subject, by, note, memory_id=None)

    def get(self, which: Which) -> StoredMemory:
        from memtend.actions import owned

        return owned.get(self._home, *which)

    def memories(self, corpus: str, listing: Listing) -> MemoryPage:
        from memtend.actions import owned

        return owned.page(self._home, corpus, listing)

    def history(self, which: Which) -> list[MemoryChange]:
        from memtend.actions import owned

        return owned.history(self._home, *which)

    def update(self, which: Which, correction: Correction, by: Sender) -> StoredMemory:
        note = NewMemory(**dict(correction))
        if not self.reaches_only(which.subject, which.corpus):
            return self._proposed(which.corpus, note, by, replaces=which.memory_id)
        return self._write(which.corpus, which.subject, by, note, which.memory_id)

    def delete(self, which: Which, by: Sender) -> StoredMemory:
        if not self.reaches_only(which.subject, which.corpus):
            self.get(which)
            raise GateError("That memory is for everyone, so only an operator may delete it.")
        return self._write(which.corpus, which.subject, by, None, which.memory_id)

    def erase(self, asked: Erasing, by: Sender, within: Sequence[str] | None = None) -> Receipt:
        from memtend.actions.erase import erase_subject

        if not asked.subject:
            raise InputError("Name the subject to erase.")
        names = within if within and not asked.corpus else [asked.corpus]
        return erase_subject(self._home, asked.subject, names, *by)

    def close(self) -> None:
        self._usage.flush()

    def _is_published(self, corpus: str) -> bool:
        return corpus in read_manifest(self._home).corpora

    def reaches_only(self, subject: str | None, corpus: str) -> bool:
        """Whether a memory would reach this subject's prompts, and nobody else's."""
        shown = read_manifest(self._home).corpora.get(corpus) or self._corpus(corpus)
        return bool(subject) and shown.privacy is Privacy.PERSONAL

    def _write(
        self,
        corpus: str,
        subject: str | None,
        by: Sender,
        note: NewMemory | None,
        memory_id: str | None,
    ) -> StoredMemory:
        from memtend.actions.live import Write

        write = Write(str(subject), by.actor, note, memory_id, by.idempotency_key)
        return StoredMemory.of(self._writes.write(self._write_all, corpus, write))

    def _write_all(self, corpus: str, writes: "Sequence[Write]") -> list[Memory | MemtendError]:
        from memtend.actions.live import write_all

        try:
            return write_all(self._home, self._corpora.get(corpus) or self._corpus(corpus), writes)
        except OvertakenError:
            return write_all(self._home, self._corpus(corpus), writes)

    def _submit_all(
        self, corpus: str, handovers: Sequence[Sequence[Conversation]]
    ) -> list[Reading]:
        from memtend.actions.submit import submit_all

        return submit_all(self._home, corpus, handovers)

    def _proposed(
        self, corpus: str, note: NewMemory, by: Sender, replaces: str | None
    ) -> StoredMemory:
        from memtend.actions import owned

        if not (memory_id := self._suggest(corpus, note, by, replaces).memory_id):
            raise GateError("It is not stored: a person has removed or rejected this before.")
        try:
            return self.get(Which(corpus, note.subject, memory_id))
        except owned.NoSuchMemoryError:
            # Someone else has suggested the same words, and the labels are theirs.
            return owned.of_anyone(self._home, corpus, [memory_id])[0].but(metadata={})

    def _suggest(
        self, corpus: str, note: NewMemory, by: Sender, replaces: str | None
    ) -> Suggestion:
        from memtend.actions.suggest import suggest

        with self._suggesting:
            return suggest(self._home, corpus, note, by.actor, replaces)

    def _corpus(self, name: str) -> Corpus:
        with Store(self._home).read() as tx:
            self._corpora[name] = corpus = corpora.get(tx, name)
        return corpus
