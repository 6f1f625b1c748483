"""Verifying a whole home: the audit chain, then the suites on everything that is stored."""

from pathlib import Path

from memtend.data_checks import review_rows, rows
from memtend.data_checks.rows import Table
from memtend.data_checks.runner import validate
from memtend.errors import GateError
from memtend.home import Home
from memtend.privacy.redactor import redactor_for
from memtend.publish.backlog import corpora_behind
from memtend.schemas.run import CheckResult, Verification
from memtend.store.database import Store
from memtend.store.tables import audit, corpora, memories, plans, reviews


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
        latest = {entry.memory_id: entry for entry in audit.latest_of_each_memory(tx)}
        contents = [(corpus, memories.of_corpus(tx, corpus.name)) for corpus in corpora.every(tx)]
        asked, held_runs = reviews.every(tx), plans.held_runs(tx)

    stored = {memory.id: memory for _, found in contents for memory in found}
    tables = {
        Table.MEMORIES: (
            row
            for corpus, found in contents
            for row in rows.of_memories(
                found, latest, corpus, home, redactor_for(home, corpus, home.policy(corpus.name))
            )
        ),
        Table.HISTORY: rows.of_history(latest.values(), stored),
        Table.QUESTIONS: review_rows.of_questions(asked, stored, held_runs),
    }
    checks = (*validate(tables, docs), _published(home))
    return Verification(entries=entries, head=head, broken=None, checks=checks)


def _published(home: Home) -> CheckResult:
    behind = corpora_behind(home)
    return CheckResult(
        suite="published copies",
        name="what is published is up to date",
        blocking=True,
        passed=not behind,
        failing_rows=len(behind),
    )
