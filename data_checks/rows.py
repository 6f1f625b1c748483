"""The rows that the suites judge. They hold ids, counts and flags, and never any text."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from memtend.home import Home
from memtend.privacy.redactor import Redactor
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import Memory, Source
from memtend.schemas.plan import PIPELINE, AuditEntry, Plan
from memtend.schemas.policy import Privacy
from memtend.schemas.summary import Transcript

Row = dict[str, object]


def of_batch(transcripts: Iterable[Transcript], corpus: Corpus, now: datetime) -> Iterator[Row]:
    for transcript in transcripts:
        said, hashed = transcript.conversation, transcript.subject_hash is not None
        keeps_subject = hashed and corpus.privacy is Privacy.PERSONAL
        yield {
            "key": transcript.key,
            "messages": len(said.messages),
            "subject_fits": (said.subject is not None) == keeps_subject,
            "has_subject": hashed,
            "days_ahead": (max(said.times, default=now) - now).days,
        }


def of_plan(plan: Plan, corpus: Corpus, home: Home, redactor: Redactor) -> Iterator[Row]:
    """One row for each memory that the plan touches, as it would leave it."""
    first = {change.memory.id: change.before for change in reversed(plan.changes)}
    for change in {change.memory.id: change for change in plan.changes}.values():
        before, after = first[change.memory.id], change.after
        new_text = after.text if after and (not before or before.text != after.text) else ""
        yield _of_memory(change.memory, corpus, home) | {
            "clean": not new_text or redactor.text(new_text) == new_text,
            "protection_kept": _protection_kept(before, after),
            "new_chars": len(new_text),
        }


def of_memories(
    stored: Iterable[Memory],
    latest: Mapping[str, AuditEntry],
    corpus: Corpus,
    home: Home,
    redactor: Redactor,
) -> Iterator[Row]:
    for memory in stored:
        entry = latest.get(memory.id)
        # An entry with neither image has lost its payload to retention or erasure.
        audited = entry and (entry.after == memory or not (entry.before or entry.after))
        yield _of_memory(memory, corpus, home) | {
            "clean": redactor.text(memory.text) == memory.text,
            "audited": bool(audited),
        }


def of_history(latest: Iterable[AuditEntry], stored: Mapping[str, Memory]) -> Iterator[Row]:
    for entry in latest:
        by_pipeline = entry.actor.startswith(PIPELINE)
        yield {
            "accounted_for": (entry.memory_id in stored) == (entry.memory_delta >= 0),
            "protection_kept": not by_pipeline or _protection_kept(entry.before, entry.after),
        }


def _of_memory(memory: Memory, corpus: Corpus, home: Home) -> Row:
    cited = {citation.subject_hash for citation in memory.citations}
    own = {home.subject_hash(memory.subject)}
    subject_fits = not memory.subject or (corpus.privacy is Privacy.PERSONAL and cited == own)
    return {
        "id": memory.id,
        "has_sources": memory.source is not Source.PIPELINE or bool(cited or memory.derived_from),
        "isolated": memory.corpus == corpus.name and subject_fits,
    }


def _protection_kept(before: Memory | None, after: Memory | None) -> bool:
    if before and before.protected:
        return bool(
            after
            and after.protected
            and after.text == before.text
            and after.priority.rank >= before.priority.rank
        )
    return not (after and after.protected)
