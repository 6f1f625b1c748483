"""Verifying a whole home: the audit chain, then the suites on everything that is stored."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from memtend.data_checks import review_rows, rows
from memtend.data_checks.rows import Row, Table
from memtend.data_checks.runner import validate_in_parts
from memtend.errors import GateError
from memtend.home import Home
from memtend.privacy.redactor import redactor_for
from memtend.publish.backlog import corpora_behind
from memtend.schemas.run import CheckResult, Verification
from memtend.store.database import Store
from memtend.store.tables import audit, corpora, memories, plans, reviews

# Bounds the memory that is used, and the time for which writers wait.
_ENTRIES_A_PART = 25_000


class VerificationError(GateError):
    def __init__(self, result: Verification) -> None:
        failed = "; ".join(check.name for check in result.checks if not check.passed)
        broken = f"The audit chain is broken: {result.broken}."
        super().__init__(broken if result.broken else f"These do not hold: {failed}.")
        self.result = result


def verify(home: Home, docs: Path | None = None) -> Verification:
    with Store(home).read() as tx:
        entries, head = audit.head(tx)
        if broken := audit.first_break(tx):
            return Verification(entries=entries, head=head, broken=broken, checks=())
    count = entries // _ENTRIES_A_PART + 1
    parts = chain((_part(home, n, count) for n in range(count)), [_questions(home)])
    checks = (*validate_in_parts(parts, docs), _published(home))
    return Verification(entries=entries, head=head, broken=None, checks=checks)


def _part(home: Home, number: int, count: int) -> dict[Table, Iterator[Row]]:
    """Some of the memories, and their entries, read at one moment."""
    with Store(home).read() as tx:
        latest = {each.memory_id: each for each in audit.latest_of_part(tx, number, count)}
        contents = [(c, memories.part_of(tx, c.name, number, count)) for c in corpora.every(tx)]
    stored = {memory.id: memory for _, found in contents for memory in found}
    return {
        Table.MEMORIES: (
            row
            for corpus, found in contents
            for row in rows.of_memories(
                found, latest, corpus, home, redactor_for(home, corpus, home.policy(corpus.name))
            )
        ),
        Table.HISTORY: rows.of_history(latest.values(), stored),
    }


def _questions(home: Home) -> dict[Table, Iterator[Row]]:
    with Store(home).read() as tx:
        asked, held_runs = reviews.every(tx), plans.held_runs(tx)
        named = (memory_id for review in asked for memory_id in review.memory_ids)
        stored = memories.by_id(tx, {*named, *memories.proposed(tx)})
    return {Table.QUESTIONS: review_rows.of_questions(asked, stored, held_runs)}


def _published(home: Home) -> CheckResult:
    behind = corpora_behind(home)
    return CheckResult(
        suite="published copies",
        name="what is published is up to date",
        blocking=True,
        passed=not behind,
        failing_rows=len(behind),
    )
