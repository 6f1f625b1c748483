"""The tables that the suites judge. Subjects appear in them only as keyed hashes."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from enum import StrEnum

from memtend.home import Home
from memtend.privacy.metadata import without_private_values
from memtend.privacy.redactor import Redactor
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import Memory
from memtend.schemas.plan import PIPELINE, AuditEntry, Plan
from memtend.schemas.summary import Transcript

Row = dict[str, object]


class Table(StrEnum):
    BATCH = "extracted batch"
    PLAN = "planned state"
    MEMORIES = "stored memories"
    HISTORY = "audit history"
    QUESTIONS = "review queue"


def of_batch(
    transcripts: Iterable[Transcript], corpus: Corpus, home: Home, now: datetime
) -> Iterator[Row]:
    """One row for each conversation."""
    for transcript in transcripts:
        said = transcript.conversation
        yield {
            "key": transcript.key,
            "privacy": corpus.privacy.value,
            "project": said.project,
            # Whom erasure will find it by, and whose name is stored with it.
            "subject_hash": transcript.subject_hash,
            "stored_subject_hash": home.subject_hash(said.subject),
            "messages": len(said.messages),
            "chars": sum(len(message.content) for message in said.messages),
            "days_ahead": (max(said.times, default=now) - now).days,
        }


def of_plan(plan: Plan, corpus: Corpus, home: Home, redactor: Redactor) -> Iterator[Row]:
    """One row for each memory that the plan touches, as it would leave it."""
    first = {change.memory.id: change.before for change in reversed(plan.changes)}
    for change in {change.memory.id: change for change in plan.changes}.values():
        before, after = first[change.memory.id], change.after
        new_text = after.text if after and (not before or before.text != after.text) else ""
        yield {
            **_of_memory(change.memory, corpus, home),
            **_of_change(plan.actor, before, after),
            "operation": change.operation.value,
            "new_text": new_text,
            "new_text_redacted": new_text and redactor.text(new_text),
            "seems_a_credential": redactor.suspects(new_text),
        }


def of_memories(
    stored: Iterable[Memory],
    latest: Mapping[str, AuditEntry],
    corpus: Corpus,
    home: Home,
    redactor: Redactor,
) -> Iterator[Row]:
    """One row for each stored memory, beside what its last audit entry says that it is."""

    def digest(memory: Memory | None) -> str:
        return home.keyed("image", memory.model_dump_json()) if memory else "none"

    for memory in stored:
        entry = latest.get(memory.id)
        # Retention and erasure take an entry's images, and leave nothing to compare with.
        has_no_images = entry and not entry.change
        yield {
            **_of_memory(memory, corpus, home),
            "text": memory.text,
            "text_redacted": redactor.text(memory.text),
            "seems_a_credential": redactor.suspects(memory.text),
            "has_a_private_label": any(
                without_private_values(label, redactor) != label
                for label in (memory.project or "", *memory.tech)
            ),
            "digest": digest(memory),
            "audited_digest": None if has_no_images else digest(entry.after if entry else None),
        }


def of_history(latest: Iterable[AuditEntry], stored: Mapping[str, Memory]) -> Iterator[Row]:
    """One row for the last change to each memory that ever was."""
    for entry in latest:
        yield {
            "id": entry.memory_id,
            "operation": entry.operation.value,
            "rows_by_the_log": int(entry.memory_delta >= 0),
            "rows_stored": int(entry.memory_id in stored),
            **_of_change(entry.actor, entry.before, entry.after),
        }


def _of_memory(memory: Memory, corpus: Corpus, home: Home) -> Row:
    cited = {str(citation.subject_hash) for citation in memory.citations}
    return {
        "id": memory.id,
        "corpus": memory.corpus,
        "checked_corpus": corpus.name,
        "privacy": corpus.privacy.value,
        "subject_hash": home.subject_hash(memory.subject),
        "cited_subject_hashes": " ".join(sorted(cited)),
        "kind": memory.kind.value,
        "scope": memory.scope.value,
        "project": memory.project,
        "priority": memory.priority.value,
        "source": memory.source.value,
        "status": memory.status.value,
        "sources": len(memory.citations) + len(memory.derived_from),
        "evidence": memory.evidence,
    }


def _of_change(actor: str, before: Memory | None, after: Memory | None) -> Row:
    """A memory that is not there has no text, no protection and a rank below all others."""
    return {
        "made_by": PIPELINE if actor.startswith(PIPELINE) else "hand",
        "text_before": before and before.text,
        "text_after": after and after.text,
        "protected_before": bool(before and before.protected),
        "protected_after": bool(after and after.protected),
        "priority_rank_before": before.priority.rank if before else -1,
        "priority_rank_after": after.priority.rank if after else -1,
    }
