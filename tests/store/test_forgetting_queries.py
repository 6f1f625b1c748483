"""What SQL picks out gives the decisions that weighing the whole corpus would."""

from datetime import timedelta

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memtend.rules.forgetting import decisions
from memtend.schemas.policy import Forgetting
from memtend.store.database import Store
from memtend.store.queries import forgetting
from tests.support.memories import NOW, memory

MEMORIES = st.fixed_dictionaries(
    {
        "subject": st.sampled_from([None, "ada", "bo"]),
        "priority": st.sampled_from(["info", "preference", "strong", "constraint"]),
        "status": st.sampled_from(["active", "active", "proposed"]),
        "renewed_at": st.sampled_from([NOW - timedelta(days=d) for d in (0, 9, 200, 400, 900)]),
        "expires_at": st.sampled_from([None, None, NOW - timedelta(days=1)]),
    }
)
POLICIES = st.builds(
    Forgetting,
    ttl_days=st.sampled_from([{}, {"preference": False}, {"strong": 100}]),
    half_life_days=st.sampled_from([False, 30, 180]),
    capacity=st.sampled_from([False, 2, 6]),
    subject_capacity=st.sampled_from([False, 2]),
    core_tokens=st.sampled_from([3, 5000]),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(MEMORIES, st.integers(0, 9)), min_size=6, max_size=14), POLICIES)
def test_no_memory_that_the_policy_would_choose_is_left_out(memtend, drawn, policy):
    rows = [dict(memory(str(n), "Eight ch", **m), arrival=n) for n, (m, _) in enumerate(drawn)]
    luck = [
        {"memory_id": str(n), "recalls": k, "score": k % 3 / 3} for n, (_, k) in enumerate(drawn)
    ]
    with Store.create(memtend.home).read() as tx:
        tx.insert("memories", rows)
        tx.insert("uses", luck, corpus="team", last_recalled_at=NOW - timedelta(days=500))
        tx.insert("profile_scores", luck, corpus="team")
        everything = forgetting.facts(tx, "team", [row["id"] for row in rows], NOW)
        some, others = forgetting.at_risk(tx, "team", policy, NOW)
    expected = decisions(everything, policy, demote=True)
    assert set(decisions(some, policy, demote=True, not_given=others)) == set(expected)


def test_with_a_capacity_for_each_subject_nobody_evicts_another(pipeline):
    said = [("bo", "I keep bees."), *(("ada", f"I walked trail {n}.") for n in range(4))]
    pipeline.load([{"subject": s, "text": text} for s, text in said], "--privacy", "personal")
    pipeline.configure("[forgetting]\ncapacity = 1\nsubject_capacity = 2")
    pipeline("forget", "--corpus", "team")
    assert sorted(pipeline.column("SELECT subject FROM memories")) == ["ada", "ada", "bo"]
