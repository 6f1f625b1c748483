"""Erasing someone who reworded a memory that was there before them."""

from datetime import timedelta

import pytest

from memtend.actions import review
from memtend.actions.manual_run import ManualRun
from memtend.schemas.plan import Step
from memtend.schemas.review import ReviewQuestion
from memtend.store import retention
from memtend.store.database import Store

pytestmark = pytest.mark.usefixtures("filled")

RULE = "Never force-push to the main branch."
THEIRS = "Never force-push to the main or the zeppelin branch."


@pytest.fixture
def reword(memtend, client):
    def approved(text, subject):
        client.suggest(text, corpus="team", subject=subject, replaces=memtend.id_of("force-push"))
        memtend("review", "approve", "--all", "--kind", "suggestion")

    return approved


def test_the_earlier_wording_returns_everywhere(pipeline, client, reword, erase):
    rule = pipeline.id_of(RULE)
    reword(THEIRS, "u9")
    session = client.session("chat", corpus="team")
    assert THEIRS in session.prefix()
    erase("u9")
    assert pipeline.sql(f"SELECT text, protected FROM memories WHERE id = '{rule}'") == [
        {"text": RULE, "protected": True}
    ]
    assert RULE in session.prefix()
    assert RULE in client.recall("push", corpus="team").text
    assert (pipeline.rows_holding("zeppelin"), pipeline.files_holding("zeppelin")) == (set(), [])
    pipeline("verify")


def test_it_returns_after_retention_and_one_person_at_a_time(memtend, reword, erase):
    reword(THEIRS, "u8")
    reword("Never force-push to any branch.", "u9")
    with Store(memtend.home).write() as tx:
        policy = memtend.home.policy().forgetting
        assert retention.enforce(tx, "team", policy, tx.now + timedelta(days=400))["audit payloads"]
    erase("u9")
    assert THEIRS in memtend.texts()
    erase("u8")
    assert RULE in memtend.texts()


def test_a_protected_side_of_a_reworded_conflict_returns(memtend, erase):
    theirs = "Force-push the zeppelin to the main branch."
    memtend.load([{"text": theirs, "subject": "u9"}])
    sides = (memtend.id_of(RULE), memtend.id_of(theirs))
    conflict = ReviewQuestion(kind="conflict", memory_ids=sides, texts=(RULE, theirs), reason="No.")
    with Store(memtend.home).write() as tx:
        ManualRun("team", "consolidate", "pipeline").apply(tx, [Step(question=conflict)])
    [item] = review.queue(memtend.home)
    memtend("review", "resolve", item.review.id, "--text", THEIRS)
    erase("u9")
    assert memtend.column("SELECT text FROM memories WHERE protected AND corpus = 'team'") == [RULE]
    assert memtend.rows_holding("zeppelin") == set()


def test_the_preview_lists_each_protected_memory_with_its_fate(memtend, reword):
    reword(THEIRS, "u1")
    preview = memtend("erase", "--subject", "u1", "--dry-run", "--json").json
    assert {each["text"]: each["becomes"] for each in preview["protected"]} == {
        THEIRS: RULE,
        "Is allergic to walnuts.": None,
    }
    shown = memtend("erase", "--subject", "u1", "--dry-run").out
    assert f"{THEIRS}\n  It would go back to: {RULE}" in shown
    assert "walnuts.\n  It would be deleted." in shown
