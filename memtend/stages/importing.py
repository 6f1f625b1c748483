"""Import: loading an existing memory store."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from memtend.home import Home
from memtend.privacy.redactor import Redactor
from memtend.rules import marks
from memtend.rules.merging import absorb
from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import Citation, Memory, MemoryRecord, Source, Status
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.review import Question, ReviewKind
from memtend.schemas.run import Reading, RunSummary
from memtend.stages.by_hand import ByHand
from memtend.stages.corpus import redactor_for, require_enabled
from memtend.stages.intake import redacted_label
from memtend.warehouse import corpora, memories
from memtend.warehouse.reviews import Dismissed
from memtend.warehouse.store import Store, Transaction
from memtend.warehouse.tombstones import Tombstones

_RECORDS_A_PLAN = 10_000


class Admission:
    """The way in for text that does not come from a conversation."""

    def __init__(self, home: Home, corpus: Corpus) -> None:
        self._home, self._corpus = home, corpus
        self._policy: Policy = home.policy(corpus.name)
        self.redactor: Redactor = redactor_for(home, corpus, self._policy)

    def memory(self, record: MemoryRecord) -> Memory:
        now, subject_hash = datetime.now(UTC), self._home.subject_hash(record.subject)
        # Erasure goes by citations, so whatever has a subject cites it.
        citations = tuple(
            citation.but(subject_hash=subject_hash or citation.subject_hash)
            for citation in record.citations
        )
        needs_origin = subject_hash or record.source is Source.PIPELINE
        if needs_origin and not any(citation.worded for citation in citations):
            citations += (Citation(subject_hash=subject_hash),)
        project = self._policy.learning.project_named(record.project)
        shared = self._corpus.privacy is Privacy.SHARED
        return Memory(
            **dict(record)
            | {
                "corpus": self._corpus.name,
                "text": self._redacted_text(record),
                "tech": tuple(redacted_label(tag, self.redactor) for tag in record.tech),
                "subject": None if shared else record.subject or None,
                "project": project and redacted_label(project, self.redactor),
                "created_at": record.created_at or now,
                "renewed_at": now,
                "citations": citations,
            }
        )

    def _redacted_text(self, record: MemoryRecord) -> str:
        text = record.text.strip()
        if record.subject and record.subject.casefold() in text.casefold():
            # As a conversation, so that a shared corpus loses the subject's own id too.
            said = Message(id="text", role=Role.USER, content=text)
            whole = self.redactor.conversation(
                Conversation(subject=record.subject, messages=(said,))
            )
            text = whole.conversation.messages[0].content
        return self.redactor.text(text)


def import_records(
    home: Home, name: str, records: Sequence[MemoryRecord], actor: str
) -> RunSummary:
    store, run = Store(home), ByHand(name, "import", actor)
    with store.read() as tx:
        admission = Admission(home, corpora.get(tx, name))
    taken = kept_out = 0
    for start in range(0, max(1, len(records)), _RECORDS_A_PLAN):
        batch = records[start : start + _RECORDS_A_PLAN]
        dated = [(admission.memory(record), record.created_at) for record in batch]
        with store.write() as tx:
            require_enabled(corpora.get(tx, name))
            allowed = list(_not_erased_or_deleted(tx, name, dated))
            taken += len(run.apply(tx, steps_to_add(tx, name, allowed, "Imported.")).plan.changes)
        kept_out += len(batch) - len(allowed)
    reading = Reading(
        read=len(records), unchanged=len(records) - taken - kept_out, kept_out=kept_out
    )
    with store.read() as tx:
        return run.summary(tx).but(reading=reading)


def _not_erased_or_deleted(
    tx: Transaction, name: str, dated: Sequence[tuple[Memory, datetime | None]]
) -> Iterator[Memory]:
    tombstones, dismissed = Tombstones(tx, name), Dismissed(tx, name)
    for memory, said_at in dated:
        erased = [
            citation
            for citation in memory.citations
            if tombstones.cover(citation.subject_hash, said_at)
            or tombstones.cover(citation.conversation_hash, said_at)
        ]
        deleted = any(mark in dismissed for mark in marks.learning(memory))
        if not deleted and not any(citation.worded for citation in erased):
            yield memory.but(citations=tuple(c for c in memory.citations if c not in erased))


def steps_to_add(tx: Transaction, name: str, new: Sequence[Memory], reason: str) -> Iterator[Step]:
    """A text that is already there, to the letter, strengthens that memory instead."""

    stored = {m.identity: m for m in memories.with_texts(tx, name, {m.text for m in new})}
    combined = dict(stored)
    for memory in new:
        twin = combined.get(memory.identity)
        # Loading the same file again must not renew everything in it.
        again = twin and absorb(twin, [memory]).but(renewed_at=twin.renewed_at)
        combined[memory.identity] = again or memory

    for key, after in combined.items():
        before = stored.get(key)
        if after == before:
            continue
        operation = Operation.UPDATE if before else Operation.CREATE
        change = Change(operation=operation, before=before, after=after, reason=reason)
        question = Question(
            kind=ReviewKind.SUGGESTION, memory_ids=(after.id,), texts=(after.text,), reason=reason
        )
        yield Step(
            changes=(change,), question=question if after.status is Status.PROPOSED else None
        )
