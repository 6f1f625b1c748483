"""The way in for memories that are written or imported, and not learnt."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from memtend.errors import InputError
from memtend.home import Home
from memtend.privacy.metadata import redacted_citation, redacted_label, redacted_tags
from memtend.privacy.own_labels import redacted_metadata
from memtend.privacy.redactor import Redactor, redactor_for
from memtend.recall.block import strip_blocks
from memtend.rules.merging import absorb
from memtend.schemas.base import storable
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import (
    MAX_LABEL_CHARS,
    MAX_MEMORY_CHARS,
    MAX_TAGS,
    Citation,
    Memory,
    MemoryRecord,
    Scope,
    Source,
    Status,
)
from memtend.schemas.metadata import checked_metadata
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.requests import NewMemory
from memtend.schemas.review import ReviewKind, ReviewQuestion
from memtend.store.database import Store, Transaction
from memtend.store.tables import corpora, memories


class CredentialError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This seems to hold a password or a key, so it is not stored. Say where the credential "
            "is kept instead. If the value is no secret, add it to `allow` under [redaction]."
        )


class RecordIntake:
    """The way in for text that does not come from a conversation."""

    def __init__(self, home: Home, corpus: Corpus) -> None:
        self._home, self._corpus = home, corpus
        self._policy: Policy = home.policy(corpus.name)
        # Records with no date count as said at one time, so that none is later than another.
        self._now = datetime.now(UTC)
        self.redactor: Redactor = redactor_for(home, corpus, self._policy)

    def memory(self, record: MemoryRecord) -> Memory:
        now, subject_hash = self._now, self._home.subject_hash(record.subject)
        # Erasure goes by citations, so whatever has a subject cites it.
        citations = tuple(
            redacted_citation(
                citation.but(subject_hash=subject_hash or citation.subject_hash), self.redactor
            )
            for citation in record.citations
        )
        needs_origin = subject_hash or record.source is Source.PIPELINE
        if needs_origin and not any(citation.worded for citation in citations):
            citations += (Citation(subject_hash=subject_hash, said_at=record.created_at),)
        shared = self._corpus.privacy is Privacy.SHARED
        return Memory(
            **dict(record)
            | {
                "corpus": self._corpus.name,
                "text": self._redacted_text(record),
                "tech": redacted_tags(record.tech, self.redactor),
                "subject": None if shared else record.subject or None,
                "project": self.project(record.project),
                "created_at": record.created_at or now,
                "valid_from": record.valid_from or record.created_at or now,
                "renewed_at": now,
                "citations": citations,
                "metadata": redacted_metadata(record.metadata, self.redactor, record.subject),
            }
        )

    def noted(self, note: NewMemory, status: Status) -> Memory:
        """What an agent wants remembered. It is never protected or in the core."""
        labels = (note.project or "", *note.tech)
        if len(note.tech) > MAX_TAGS or max(map(len, labels)) > MAX_LABEL_CHARS:
            raise InputError(
                f"A memory has at most {MAX_TAGS} tech tags, and a tag or a project at most "
                f"{MAX_LABEL_CHARS} characters."
            )
        # Memory that an agent quotes back is no news.
        text = checked_text(strip_blocks(note.text))
        given = (storable(each.strip()) for each in (text, *labels))
        text, project, *tech = self.redactor.said_by(note.subject, *given)
        record = MemoryRecord(
            text=text,
            kind=note.kind,
            project=project,
            tech=tuple(filter(None, tech)),
            subject=note.subject,
            source=Source.AGENT,
            status=status,
            created_at=datetime.now(UTC),
            expires_at=note.expires_at,
            metadata=checked_metadata(note.metadata or {}),
        )
        memory = self.memory(record)
        return memory.but(scope=Scope.USER) if memory.subject else memory

    def text(self, text: str) -> str:
        redacted = self.redactor.text(text)
        if self.redactor.suspects(redacted):
            raise CredentialError
        return redacted

    def project(self, name: str | None) -> str | None:
        project = self._policy.learning.project_named(name)
        return (project and redacted_label(project, self.redactor)) or None

    def _redacted_text(self, record: MemoryRecord) -> str:
        text = record.text.strip()
        if record.subject and record.subject.casefold() in text.casefold():
            [text] = self.redactor.said_by(record.subject, text)
        return self.text(text)


def checked_text(text: str) -> str:
    text = text.strip()
    if not 0 < len(text) <= MAX_MEMORY_CHARS:
        raise InputError(
            f"A memory has 1 to {MAX_MEMORY_CHARS} characters, and this has {len(text)}."
        )
    return text


def record_intake(home: Home, corpus: str) -> RecordIntake:
    with Store(home).read() as tx:
        return RecordIntake(home, corpora.get(tx, corpus))


def steps_to_add(tx: Transaction, name: str, new: Sequence[Memory], reason: str) -> Iterator[Step]:
    """A text that is already there, to the letter, strengthens that memory instead."""

    stored = {m.identity: m for m in memories.namesakes(tx, name, new)}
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
        question = ReviewQuestion(
            kind=ReviewKind.SUGGESTION, memory_ids=(after.id,), texts=(after.text,), reason=reason
        )
        yield Step(
            changes=(change,), question=question if after.status is Status.PROPOSED else None
        )
