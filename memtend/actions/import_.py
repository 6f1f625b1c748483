"""Import: loading an existing memory store."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from memtend.actions.manual_run import ManualRun
from memtend.actions.record_intake import CredentialError, RecordIntake, record_intake, steps_to_add
from memtend.home import Home
from memtend.rules import marks
from memtend.rules.corpus_gates import require_enabled
from memtend.schemas.memory import Memory, MemoryRecord
from memtend.schemas.run import Reading, RunSummary
from memtend.schemas.verdict import Refusal
from memtend.store.database import Store, Transaction
from memtend.store.tables import corpora, imports, memories
from memtend.store.tables.reviews import Dismissed
from memtend.store.tables.tombstones import Tombstones

_RECORDS_A_PLAN = 10_000
# Other stores keep whole notes, so an imported memory may be longer than one statement.
_MAX_CHARS = 20_000


class _Admitted(NamedTuple):
    memory: Memory
    said_at: datetime | None
    # A keyed hash of the record.
    mark: str


def import_records(
    home: Home, name: str, records: Sequence[MemoryRecord], actor: str
) -> RunSummary:
    store, run = Store(home), ManualRun(name, "import", actor)
    intake = record_intake(home, name)
    taken = kept_out = 0
    refused = Counter[str]()
    for start in range(0, max(1, len(records)), _RECORDS_A_PLAN):
        batch = records[start : start + _RECORDS_A_PLAN]
        dated = list(_admitted(home, intake, batch, refused))
        with store.write() as tx:
            require_enabled(corpora.get(tx, name))
            allowed = list(_not_erased_or_deleted(tx, name, dated))
            read_before = imports.known(tx, name, [each.mark for each in allowed])
            new = _not_outlived(tx, name, allowed, read_before)
            taken += len(run.apply(tx, steps_to_add(tx, name, new, "Imported.")).plan.changes)
            imports.record(tx, name, run.run_id, {each.mark for each in allowed} - read_before)
        kept_out += len(dated) - len(allowed)
    reading = Reading(
        read=len(records),
        unchanged=len(records) - taken - kept_out - refused.total(),
        kept_out=kept_out,
    )
    with store.read() as tx:
        summary = run.summary(tx)
    return summary.but(reading=reading, refusals=dict(Counter(summary.refusals) + refused))


def _admitted(
    home: Home, intake: RecordIntake, records: Sequence[MemoryRecord], refused: Counter[str]
) -> Iterator[_Admitted]:
    for record in records:
        if len(record.text) > _MAX_CHARS:
            refused[Refusal.BAD_LENGTH] += 1
            continue
        try:
            mark = home.keyed("import", marks.importing(record))
            yield _Admitted(intake.memory(record), record.created_at, mark)
        except CredentialError:
            refused[Refusal.PRIVATE_TEXT] += 1


def _not_erased_or_deleted(
    tx: Transaction, name: str, dated: Sequence[_Admitted]
) -> Iterator[_Admitted]:
    tombstones, dismissed = Tombstones(tx, name), Dismissed(tx, name)
    for memory, said_at, mark in dated:
        erased = [
            citation
            for citation in memory.citations
            if tombstones.cover(citation.subject_hash, said_at)
            or tombstones.cover(citation.conversation_hash, said_at)
        ]
        deleted = any(mark in dismissed for mark in marks.learning(memory))
        if not deleted and not any(citation.worded for citation in erased):
            kept = tuple(citation for citation in memory.citations if citation not in erased)
            yield _Admitted(memory.but(citations=kept), said_at, mark)


def _not_outlived(
    tx: Transaction, name: str, given: Sequence[_Admitted], read_before: set[str]
) -> list[Memory]:
    """A record that was read before, and is gone, has been merged, corrected or forgotten."""
    again = [each.memory for each in given if each.mark in read_before]
    there = {memory.identity for memory in memories.namesakes(tx, name, again)}
    return [
        each.memory
        for each in given
        if each.mark not in read_before or each.memory.identity in there
    ]
