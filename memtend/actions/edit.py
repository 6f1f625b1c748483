"""A person's own changes to single memories."""

from collections.abc import Collection, Sequence
from typing import Any

from memtend.actions.manual_run import ManualRun
from memtend.actions.record_intake import checked_text, record_intake, steps_to_add
from memtend.errors import GateError, InputError, NotFoundError
from memtend.home import Home
from memtend.privacy.metadata import redacted_tags
from memtend.rules import marks
from memtend.rules.merging import worded_by_a_person
from memtend.rules.time.endings import reopened
from memtend.rules.undo import restored
from memtend.schemas.base import Frozen, UtcTime
from memtend.schemas.memory import (
    MAX_LABEL_CHARS,
    MAX_TAGS,
    Kind,
    Memory,
    MemoryRecord,
    Priority,
    Scope,
    Source,
)
from memtend.schemas.plan import AuditEntry, Change, Operation, Step
from memtend.store.database import Store, Transaction
from memtend.store.queries import history
from memtend.store.tables import audit, memories, reviews


class Edit(Frozen):
    """The fields to change. Those that are None stay as they are."""

    text: str | None = None
    kind: Kind | None = None
    scope: Scope | None = None
    project: str | None = None
    tech: tuple[str, ...] | None = None
    priority: Priority | None = None
    expires_at: UtcTime | None = None
    never_expires: bool = False


class MemoryHistory(Frozen):
    """A memory, unless it has been removed, and every change to it."""

    memory: Memory | None
    history: tuple[AuditEntry, ...]


def history_of(home: Home, memory_id: str) -> MemoryHistory:
    with Store(home).read() as tx:
        entries = audit.of_memory(tx, memory_id)
        if not entries:
            raise NotFoundError(f"There is no memory {memory_id!r}.")
        return MemoryHistory(
            memory=memories.by_id(tx, [memory_id]).get(memory_id), history=tuple(entries)
        )


def redaction_notes(written: str | None, stored: Memory) -> tuple[str, ...]:
    if written is None or written.strip() == stored.text:
        return ()
    return ("The text was redacted: something private in it is stored as a placeholder.",)


def require_unchanged(tx: Transaction, memory_ids: Collection[str], seen: int | None) -> None:
    """`seen` is the audit log's newest entry when the person last looked at these memories."""
    if seen is None:
        return
    for change in history.last_changes(tx, memory_ids).values():
        if change.seq > seen:
            raise GateError(
                f"Nothing was done: {change.actor} changed the memory at "
                f"{change.recorded_at:%H:%M} UTC, after you had loaded it. Look at it again."
            )


def add(home: Home, corpus: str, record: MemoryRecord, actor: str) -> Memory:
    _check_labels(record.project, record.tech)
    record = record.but(text=checked_text(record.text), source=Source.USER)
    new = record_intake(home, corpus).memory(record)
    with Store(home).write() as tx:
        steps = steps_to_add(tx, corpus, [new], "Written by a person.")
        ManualRun(corpus, "add", actor).apply(tx, steps)
        twins = memories.namesakes(tx, corpus, [new])
    return next(twin for twin in twins if twin.identity == new.identity)


def edit(home: Home, memory_id: str, changes: Edit, actor: str, seen: int | None = None) -> Memory:
    store = Store(home)
    with store.read() as tx:
        require_unchanged(tx, [memory_id], seen)
        corpus = memories.get(tx, memory_id).corpus
    given = _admitted(home, corpus, changes)
    with store.write() as tx:
        require_unchanged(tx, [memory_id], seen)
        before = memories.get(tx, memory_id)
        after = worded_by_a_person(before, given.get("text", before.text))
        after = after.but(**given, renewed_at=tx.now)
        return _update(tx, before, after, "edit", actor, "Edited by a person.")


def protect(home: Home, memory_id: str, actor: str) -> Memory:
    with Store(home).write() as tx:
        before = memories.get(tx, memory_id)
        return _update(tx, before, before.but(pinned=True), "protect", actor, "Pinned.")


def unprotect(home: Home, memory_id: str, actor: str) -> Memory:
    with Store(home).write() as tx:
        before = memories.get(tx, memory_id)
        after = before.but(pinned=False)
        if after.protected:
            cause = (
                "a person wrote it. Edit or delete it instead"
                if after.source is Source.USER
                else "it is a constraint. Lower it with `memory edit --priority strong`"
            )
            raise InputError(f"{memory_id} stays protected because {cause}.")
        return _update(tx, before, after, "unprotect", actor, "Unpinned.")


def reopen(home: Home, memory_id: str, actor: str) -> Memory:
    """Both are true: it stands again, and nothing in its chain ends it a second time."""
    with Store(home).write() as tx:
        before = memories.get(tx, memory_id)
        if not before.valid_to:
            raise InputError(f"{memory_id} has not ended.")
        after = reopened(before).but(renewed_at=tx.now)
        reason = "A person said that it still holds."
        change = Change(operation=Operation.REOPEN, before=before, after=after, reason=reason)
        chain, later = memories.chained(tx, before.corpus, [before.subject]), list[str]()
        link = before
        while link.superseded_by in chain and link.superseded_by not in later:
            later.append(link.superseded_by)
            link = chain[link.superseded_by]
        dismissed = tuple(marks.ending(memory_id, successor) for successor in later)
        reviews.let_both_stand(tx, memory_id, later)
        ManualRun(before.corpus, "reopen", actor).apply(
            tx, [Step(changes=(change,), dismisses=dismissed)]
        )
    return after


def deletion(memory: Memory, reason: str) -> Step:
    """It stays deleted: neither its words nor its messages are learnt from again."""
    change = Change(operation=Operation.DELETE, before=memory, reason=reason)
    return Step(changes=(change,), dismisses=(*marks.learning(memory), *marks.rereading(memory)))


def delete(home: Home, memory_id: str, actor: str, seen: int | None = None) -> Memory:
    with Store(home).write() as tx:
        require_unchanged(tx, [memory_id], seen)
        memory = memories.get(tx, memory_id)
        ManualRun(memory.corpus, "delete", actor).apply(
            tx, [deletion(memory, "Deleted by a person.")]
        )
    return memory


def restore(home: Home, memory_id: str, actor: str) -> Memory:
    history_of(home, memory_id)
    with Store(home).write() as tx:
        last = audit.of_memory(tx, memory_id)[-1]
        if last.memory_delta >= 0:
            raise InputError(f"{memory_id} has not been removed.")
        if last.before is None:
            raise InputError(f"{memory_id} was erased or has passed retention: its text is gone.")
        memory = restored(last.before, tx.now)
        change = Change(operation=Operation.RESTORE, after=memory, reason="Restored by a person.")
        ManualRun(memory.corpus, "restore", actor).apply(tx, [Step(changes=(change,))])
    return memory


def restoring_notes(removed: MemoryHistory, memory: Memory) -> tuple[str, ...]:
    before = removed.history[-1].before
    if not removed.memory and before and before.expires_at != memory.expires_at:
        return ("Its expiry date had passed and is cleared, so agents get it again.",)
    return ()


def _admitted(home: Home, corpus: str, changes: Edit) -> dict[str, Any]:
    """The fields to change, checked and redacted."""
    given = changes.model_dump(exclude_none=True, exclude={"never_expires"})
    if changes.never_expires:
        if changes.expires_at:
            raise InputError("Give an expiry date or take it away, not both.")
        given["expires_at"] = None
    if not given:
        raise InputError("Nothing to change. Give a new text or another field.")
    _check_labels(changes.project, changes.tech or ())
    intake = record_intake(home, corpus)
    if changes.text is not None:
        given["text"] = intake.text(checked_text(changes.text))
    if changes.project is not None:
        given["project"] = intake.project(changes.project)
    if changes.tech is not None:
        given["tech"] = redacted_tags(changes.tech, intake.redactor)
    return given


def _check_labels(project: str | None, tech: Sequence[str]) -> None:
    if (longest := max(map(len, (project or "", *tech)))) > MAX_LABEL_CHARS:
        raise InputError(
            f"A project or a tag has at most {MAX_LABEL_CHARS} characters, and this has "
            f"{longest:,}."
        )
    if len(tech) > MAX_TAGS:
        raise InputError(f"A memory has at most {MAX_TAGS} tags, and this has {len(tech)}.")


def _update(
    tx: Transaction, before: Memory, after: Memory, flow: str, actor: str, reason: str
) -> Memory:
    if after != before:
        change = Change(operation=Operation.UPDATE, before=before, after=after, reason=reason)
        ManualRun(before.corpus, flow, actor).apply(tx, [Step(changes=(change,))])
    return after
