"""Each expectation fails on the fault that it is for, and on no other."""

from datetime import UTC, datetime

import pytest

from memtend.data_checks import rows
from memtend.data_checks.rows import Table
from memtend.data_checks.runner import validate
from memtend.privacy.redactor import redactor_for
from memtend.schemas.conversation import Conversation, Message
from memtend.schemas.corpus import Corpus, EngineChoice
from memtend.schemas.memory import Citation, Memory, Priority
from memtend.schemas.plan import PIPELINE, Change, Operation, Plan, Step
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.summary import Transcript

NOW = datetime(2026, 3, 2, tzinfo=UTC)
SHARED = Corpus(name="team", privacy=Privacy.SHARED, engine=EngineChoice(), created_at=NOW)
PERSONAL = SHARED.but(privacy=Privacy.PERSONAL)
LEARNT = Memory(
    corpus="team", text="Kilns cool slowly.", created_at=NOW, renewed_at=NOW, citations=[Citation()]
)
PINNED = LEARNT.but(pinned=True)


@pytest.fixture
def home(memtend):
    memtend.home.create()
    return memtend.home


def failing(table, found):
    results = validate({table: found})
    assert results
    assert not [result.name for result in results if result.errored]
    return " ".join(result.name for result in results if result.blocking and not result.passed)


@pytest.mark.parametrize(
    ("corpus", "before", "after", "fault"),
    [
        (SHARED, None, LEARNT, ""),
        (SHARED, LEARNT, None, ""),
        (SHARED, PINNED, PINNED.but(priority=Priority.STRONG), ""),
        (SHARED, None, LEARNT.but(citations=()), "learnt memories have sources"),
        (SHARED, None, LEARNT.but(corpus="other"), "memories keep to their corpus"),
        (SHARED, None, LEARNT.but(subject="ann"), "shared memories have no subject"),
        (PERSONAL, None, LEARNT.but(subject="ann"), "cite that subject alone"),
        (SHARED, None, LEARNT.but(text="Write to ann@example.com."), "private string"),
        (SHARED, None, LEARNT.but(text="The password prompt takes otter-9x2!b."), "a credential"),
        (SHARED, None, LEARNT.but(text="Kilns cool. " * 50), "one statement"),
        (SHARED, PINNED, None, "no run removes"),
        (SHARED, LEARNT, PINNED, "protects another"),
        (SHARED, PINNED, PINNED.but(text="Kilns cool fast."), "no run rewords"),
        (SHARED, PINNED, PINNED.but(priority=Priority.INFO), "no run demotes"),
    ],
)
def test_a_plan(home, corpus, before, after, fault):
    change = Change(operation=Operation.UPDATE, before=before, after=after, reason="")
    plan = Plan(run_id="r", corpus="team", actor=PIPELINE, steps=[Step(changes=[change])])
    found = rows.of_plan(plan, corpus, home, redactor_for(home, corpus, Policy()))
    failed = failing(Table.PLAN, found)
    assert fault in failed if fault else not failed


@pytest.mark.parametrize(
    ("corpus", "stored", "hashed", "fault"),
    [
        (SHARED, None, "ann", ""),
        (PERSONAL, "ann", "ann", ""),
        (PERSONAL, None, None, ""),
        (SHARED, "ann", "ann", "stores no subject"),
        (PERSONAL, None, "ann", "erasure goes by"),
        (PERSONAL, "bob", "ann", "erasure goes by"),
    ],
)
def test_a_batch(home, corpus, stored, hashed, fault):
    said = Conversation(subject=stored, messages=[Message(id="m", role="user", content="Hello.")])
    transcript = Transcript(key="k", conversation=said, subject_hash=home.subject_hash(hashed))
    failed = failing(Table.BATCH, rows.of_batch([transcript], corpus, home, NOW))
    assert fault in failed if fault else not failed
