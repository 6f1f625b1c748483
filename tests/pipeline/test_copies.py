"""One text that several people paste is one piece of evidence."""

import pytest

from tests.support.endpoint import propose_every_note
from tests.support.memories import left_by, memory, plan_for, says
from tests.support.product import chat

RULE = "Never fire the large kiln overnight on weekdays, because the fuse cannot take it."
STANDING = "SELECT priority, evidence FROM memories"


def pasted_by_three(pipeline):
    """In two runs, so that copies meet both within a batch and in the store."""
    pipeline.run([chat("c1", RULE, subject="u1"), chat("c2", f"Hello. {RULE}", subject="u2")])
    pipeline.run([chat("c3", f"{RULE.lower()} Thanks!", subject="u3")])


@pytest.fixture
def rewording(model):
    """A model that makes the same standing rule of whatever it reads."""
    rule = {"text": "The large kiln is never fired overnight.", "priority": "strong"}
    model.script["curate"] = lambda request: propose_every_note(request, **rule)


def test_a_rule_that_three_people_paste_counts_once(pipeline):
    pasted_by_three(pipeline)
    assert pipeline.sql(STANDING) == [{"priority": "preference", "evidence": 1}]
    pipeline("verify")


def test_a_models_wording_of_it_waits_outside_the_core(pipeline, rewording):
    pasted_by_three(pipeline)
    assert pipeline.sql(STANDING) == [{"priority": "preference", "evidence": 1}]
    assert pipeline.sql("SELECT kind, status FROM reviews") == [{"kind": "core", "status": "open"}]


def test_three_people_who_say_it_in_their_own_words_admit_it(pipeline, rewording):
    said = (
        RULE,
        "Please don't leave the large kiln firing overnight, it blows the fuse every time.",
        "We agreed that the large kiln is never fired overnight, since the fuse trips.",
    )
    pipeline.run([chat(f"c{n}", text, subject=f"u{n}") for n, text in enumerate(said)])
    assert pipeline.sql(STANDING) == [{"priority": "strong", "evidence": 3}]


@pytest.mark.parametrize(("passages", "priority"), [("ppp", "preference"), ("pqr", "strong")])
def test_copies_that_are_merged_later_do_not_add_up(passages, priority):
    told = [memory(name, RULE) for name in "abc"]
    told = [
        each.but(citations=(each.citations[0].but(passages=(passage,)),))
        for each, passage in zip(told, passages, strict=True)
    ]
    merges = [says(name, "merge", "a") for name in "bc"]
    plan = plan_for(told, [says("a", "update", priority="strong"), *merges])
    [left] = left_by(plan, told).values()
    assert (left.priority, left.evidence) == (priority, len(set(passages)))
