import json

import pytest

from memtend.errors import GateError
from memtend.reports.assessments.specs import SAMPLES
from memtend.rules.policy_checks import require_sound
from memtend.schemas.policy import Policy

SOUND = json.loads((SAMPLES / "policy.json").read_text()) | {"growth_monitoring": True}
NEVER_FORGETS = {"ttl_days": {"preference": False}, "half_life_days": False, "capacity": False}


def failed(result):
    return [check["id"] for check in result.json["checks"] if not check["passed"]]


def test_the_default_policy_passes_with_no_home(memtend):
    assert failed(memtend("assess", "policy", "--json")) == []
    assert not memtend.home.root.exists()


@pytest.mark.parametrize(
    ("settings", "check"),
    [({"forgetting": NEVER_FORGETS}, "F1"), ({"consolidation": {"contradictions": "last"}}, "F4")],
)
def test_the_gate_stops_an_unsound_policy(settings, check):
    with pytest.raises(GateError, match=check):
        require_sound(Policy.model_validate(settings))


@pytest.mark.parametrize("kept", NEVER_FORGETS)
def test_any_one_forgetting_rule_passes_the_gate(kept):
    others_off = {rule: off for rule, off in NEVER_FORGETS.items() if rule != kept}
    assert require_sound(Policy.model_validate({"forgetting": others_off})) is None


@pytest.mark.parametrize(
    ("setting", "check", "code"),
    [
        ("consolidation.min_similarity = 0.99", "F2", 2),
        ("schedule.consolidate_days = 1000", "F3", 2),
        ('consolidation.contradictions = "newest_wins"', "F4", 4),
        ('learning.trusted_roles = ["user", "tool"]', "F5", 2),
        ("suggestions.review = false", "F5", 2),
        ("forgetting.retention_days = 1", "F7", 2),
        ("analysts_copy = false", "F8", 2),
    ],
)
def test_a_setting_fails_its_check(memtend, setting, check, code):
    memtend.configure(setting)
    assert failed(memtend("assess", "policy", "--json", expect=code)) == [check]


def test_one_corpus_s_override_is_not_hidden_by_sound_defaults(memtend):
    memtend.configure('[corpora.sales]\nconsolidation.contradictions = "newest_wins"')
    assert "In sales" in memtend("assess", "policy", expect=4).out
    memtend("assess", "policy", "--corpus", "support")


def test_a_sound_spec_passes(memtend):
    assert "8 of 8" in memtend("assess", "policy", memtend.file([SOUND])).out


@pytest.mark.parametrize(
    "forgetting",
    [
        {},
        None,
        "ttl",
        {"ttl_day": 30},
        {"ttl_day": 30, "max_records": 100},
        {"decay": "exponential"},
        {"decay": True},
        {"decay": {"half_life": 30}},
        {"ttl_days": 0, "decay": "none"},
        {"ttl_days": -5},
        {"ttl_days": True},
        {"max_records": float("inf")},
    ],
    ids=str,
)
def test_a_rule_that_would_forget_nothing_stops(memtend, forgetting):
    spec = memtend.file([SOUND | {"forgetting": forgetting}])
    assert failed(memtend("assess", "policy", spec, "--json", expect=4)) == ["F1"]


@pytest.mark.parametrize(("number", "key"), list(enumerate(list(SOUND)[1:], start=1)))
def test_a_missing_key_fails_its_check(memtend, number, key):
    spec = memtend.file([{name: value for name, value in SOUND.items() if name != key}])
    result = memtend("assess", "policy", spec, "--json", expect=4 if number in (1, 4) else 2)
    assert failed(result) == [f"F{number}"]


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"contradiction_policy": "newest_wins"}, "F4"),
        ({"contradiction_policy": True}, "F4"),
        ({"dedup_on_write": "false"}, "F2"),
        ({"consolidation": {"enabled": False, "cadence": "weekly"}}, "F3"),
        ({"scope": {"read": "everyone"}}, "F5"),
        ({"audit_trail": {"timestamp": True, "source": False}}, "F6"),
    ],
    ids=str,
)
def test_a_feature_that_is_off_or_half_there_fails(memtend, change, check):
    spec = memtend.file([SOUND | change])
    assert failed(memtend("assess", "policy", spec, "--json", expect=None)) == [check]
