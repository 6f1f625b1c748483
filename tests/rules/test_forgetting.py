import pytest

from memtend.rules.forgetting import ForgetFacts, decisions
from memtend.schemas.memory import Priority
from memtend.schemas.policy import Forgetting


def standing(name, priority="preference", **fields):
    usual = ForgetFacts(name, None, Priority(priority), 10, False, True, 0, False, 1, 0)
    return usual._replace(**fields)


def outcome(memories, demote=True, **policy):
    return {
        f.memory_id: f.operation for f in decisions(memories, Forgetting(**policy), demote=demote)
    }


@pytest.mark.parametrize(("priority", "days"), [("info", 7), ("preference", 365)])
def test_a_memory_expires_after_its_priority_s_time_to_live(priority, days):
    memories = [
        standing("young", priority, idle_days=days),
        standing("old", priority, idle_days=days + 1),
    ]
    assert outcome(memories) == {"old": "expire"}


def test_the_core_neither_expires_nor_decays_by_default():
    assert outcome([standing("core", "strong", idle_days=9999)]) == {}


def test_each_removal_names_its_rule():
    memories = [standing("a", "info", idle_days=8), standing("b", expired=True)]
    reasons = [
        decision.reason.partition(":")[0]
        for decision in decisions(memories, Forgetting(), demote=True)
    ]
    assert reasons == ["ttl_days.info", "expires_at"]


def test_evidence_and_use_slow_decay():
    memories = [
        standing("lone", idle_days=30),
        standing("confirmed", idle_days=30, evidence=4),
        standing("used", idle_days=30, recalls=3),
    ]
    assert outcome(memories, half_life_days=10) == {"lone": "decay"}


def test_capacity_evicts_the_unapproved_then_the_journal_then_the_weakest():
    memories = [
        standing("core", "strong", idle_days=300),
        standing("strong evidence", evidence=8),
        standing("weak", idle_days=100),
        standing("journal", "info"),
        standing("proposed", active=False),
    ]
    assert list(outcome(memories, capacity=1)) == ["proposed", "journal", "weak", "strong evidence"]


def test_an_overfull_core_loses_its_weakest_to_demotion_for_each_subject():
    memories = [
        standing("ann weak", "strong", subject="ann", idle_days=50),
        standing("ann firm", "strong", subject="ann"),
        standing("bob", "strong", subject="bob", idle_days=90),
    ]
    assert outcome(memories, core_tokens=15) == {"ann weak": "demote"}
    assert outcome(memories, core_tokens=15, demote=False) == {}


def test_spared_memories_outlast_every_rule():
    spared = [standing(p, p, spared=True, expired=True, idle_days=9999) for p in Priority]
    assert outcome(spared, capacity=1, core_tokens=1) == {}
