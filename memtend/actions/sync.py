"""Sync: a person's edits to an exported document become audited changes.

Each entry is compared three ways: as it was exported, as the document has it, and as it is now.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memtend.actions.document import DocumentEntry, DocumentError, MemoryDocument
from memtend.actions.edit import deletion
from memtend.actions.export import exported_at
from memtend.actions.manual_run import ManualRun
from memtend.actions.record_intake import CredentialError, RecordIntake, record_intake
from memtend.home import Home
from memtend.rules.merging import worded_by_a_person
from memtend.schemas.memory import MAX_MEMORY_CHARS, Memory, MemoryRecord, Scope, Source, Status
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.run import RunSummary
from memtend.store.database import Store
from memtend.store.queries import history
from memtend.store.tables import memories, plans

_FLOW = "sync"


def sync(
    home: Home, corpus: str, document: MemoryDocument, actor: str, *, approved: bool
) -> RunSummary:
    store, intake = Store(home), record_intake(home, corpus)
    seq = exported_at(home, corpus, document.stamp)
    if not document.is_whole and not approved:
        raise DocumentError(
            "Its closing line, `<!-- end of memtend export -->`, is missing, so it may have been "
            "cut short. If every entry that it lacks should go, add --yes."
        )
    with store.read() as tx:
        now = {m.id: m for m in memories.of_corpus(tx, corpus) if m.is_standing}
        earlier, moment = now | history.changed_since(tx, corpus, seq), tx.now
        known = history.ever_held(tx, corpus)
    then = {m.id: m for m in earlier.values() if m and m.status is Status.ACTIVE}
    _check_ids(document.entries, known, then)

    # Redaction is slow, so this needs no lock. Apply refuses a step that has gone stale since.
    merge = _Merge(then, now, intake, moment)
    steps = merge.steps(document.entries)

    run = ManualRun(corpus, _FLOW, actor)
    with store.write() as tx:
        if steps and (superseded := plans.held_run(tx, corpus, [_FLOW])):
            plans.discard(tx, superseded)
        outcome = run.apply(tx, steps, approved=approved)
        for step in outcome.plan.steps:
            if step.refusal:
                merge.refuse(step.changes[0].memory.id, "changed while it was being synced")
        if outcome.held_because:
            merge.findings.append(
                f"Nothing was changed: {outcome.held_because}. If that is meant, add --yes or run "
                f"`memtend apply {run.run_id}`."
            )
        return run.summary(tx, *merge.findings)


def _check_ids(
    entries: Mapping[int, DocumentEntry], known: Collection[str], then: Mapping[str, Memory]
) -> None:
    """After a slip in an id, its memory would be taken for removed."""
    unlisted = then.keys() - {entry.id for entry in entries.values()}
    for line, entry in entries.items():
        if entry.id and entry.id not in known:
            raise DocumentError(
                f"Line {line} has an id that this corpus never had. Correct it, or take it off."
            )
        if unlisted.intersection(entry.ids_in_text):
            raise DocumentError(
                f"Line {line} has an id out of place. Each entry begins a line, as - `id=...` text."
            )


@dataclass
class _Merge:
    then: Mapping[str, Memory]
    now: Mapping[str, Memory]
    intake: RecordIntake
    moment: datetime
    findings: list[str] = field(default_factory=list)

    def steps(self, entries: Mapping[int, DocumentEntry]) -> list[Step]:
        edits = [c for line, e in entries.items() if e.id and (c := self._edit(line, e.id, e))]
        written = [self._written(line, entry) for line, entry in entries.items() if not entry.id]
        new = {_identity(memory): memory for memory in written}

        listed = {entry.id for entry in entries.values()}
        # An entry that has only lost its id is neither removed nor added.
        missing = [m for m in self.then.values() if m.id not in listed and _identity(m) not in new]
        afterwards = {**self.now, **{change.memory.id: change.memory for change in edits}}
        for memory in afterwards.values():
            new.pop(_identity(memory), None)
        additions = [
            Change(operation=Operation.CREATE, after=memory, reason="Added in the document.")
            for memory in new.values()
        ]
        return [*self._removals(missing), *(Step(changes=(c,)) for c in (*edits, *additions))]

    def refuse(self, memory_id: str, cause: str) -> None:
        self.findings.append(f"Refused: {memory_id} {cause}. Export again to see how it stands.")

    def _edit(self, line: int, memory_id: str, entry: DocumentEntry) -> Change | None:
        exported, current = self.then.get(memory_id), self.now.get(memory_id)
        if any(memory and entry == DocumentEntry.of(memory) for memory in (exported, current)):
            return None
        if not current:
            self.refuse(memory_id, f"(line {line}) is no longer in the corpus")
            return None
        after = self._edited(line, entry, current)
        if DocumentEntry.of(after) == DocumentEntry.of(current):
            return None
        if not exported or DocumentEntry.of(exported) != DocumentEntry.of(current):
            self.refuse(memory_id, f"(line {line}) has changed since the export")
            return None
        reason = "Edited in the document."
        return Change(operation=Operation.UPDATE, before=current, after=after, reason=reason)

    def _edited(self, line: int, entry: DocumentEntry, memory: Memory) -> Memory:
        shown = DocumentEntry.of(memory)
        if entry.subject != shown.subject:
            raise DocumentError(
                f"Line {line} changes an entry's subject. Remove the entry, and add a new one."
            )
        admitted = self._written(line, entry, longest=max(MAX_MEMORY_CHARS, len(memory.text)))
        changed = {name: getattr(admitted, name) for name, _ in set(entry) - set(shown)}
        memory = worded_by_a_person(memory, changed.get("text", memory.text))
        return memory.but(**changed, renewed_at=self.moment)

    def _written(self, line: int, entry: DocumentEntry, longest: int = MAX_MEMORY_CHARS) -> Memory:
        if len(entry.text) > longest:
            raise DocumentError(
                f"Line {line} has {len(entry.text)} characters, and may have {longest}. "
                "Split it into several entries."
            )
        scope = Scope.USER if entry.subject else Scope.PROJECT
        record = MemoryRecord(**entry.model_dump(exclude={"id"}), scope=scope, source=Source.USER)
        try:
            return self.intake.memory(record)
        except CredentialError as refusal:
            raise DocumentError(f"Line {line}: {refusal}") from None

    def _removals(self, missing: Sequence[Memory]) -> Iterator[Step]:
        for exported in missing:
            if not (current := self.now.get(exported.id)):
                continue
            if DocumentEntry.of(current) == DocumentEntry.of(exported):
                yield deletion(current, "Removed from the document.")
            else:
                self.refuse(current.id, "has changed since the export, so it is not removed")


def _identity(memory: Memory) -> tuple[str | None, str | None, str]:
    shown = DocumentEntry.of(memory)
    return shown.subject, shown.project, shown.text
