import pytest

EASY = {
    "history_tokens": 20_000,
    "latency": "relaxed",
    "build_budget": "ample",
    "recall": "gist",
    "growth": "flat",
    "mutability": "rare",
}


def weigh(memtend, expect=0, **needs):
    spec = memtend.file([EASY | needs])
    assert "best" not in memtend("assess", "architecture", spec, expect=expect).out.lower()
    return memtend("assess", "architecture", spec, "--json", expect=expect).json


def ruled_out(result):
    return {each["family"] for each in result["candidates"] if each["ruled_out"]}


@pytest.mark.parametrize(
    ("family", "needs"),
    [
        ("long context", {"build_budget": "tight", "recall": "multi_hop"}),
        ("flat retrieval", {"build_budget": "tight", "latency": "realtime"}),
        ("structured extraction", {"growth": "fast", "mutability": "frequent", "p99_ms": 900}),
        ("agentic memory", {"recall": "Multi-hop", "mutability": "frequent"}),
    ],
)
def test_each_family_can_lead_and_its_cost_is_named(memtend, family, needs):
    result = weigh(memtend, **needs)
    assert result["leader"] == family
    shown = memtend("assess", "architecture", memtend.file([EASY | needs])).out
    assert result["candidates"][0]["cost_you_pay"] in shown
    assert "judgement" in shown


def test_a_hard_limit_rules_out_the_family_that_would_lead(memtend):
    needs = {"build_budget": "none", "recall": "multi_hop", "history_tokens": 500_000}
    result = weigh(memtend, **needs)
    assert ruled_out(result) == {"long context", "structured extraction", "agentic memory"}
    assert result["leader"] == "flat retrieval"


def test_a_near_tie_asks_one_question_and_names_no_leader(memtend):
    result = weigh(
        memtend,
        expect=2,
        build_budget="limited",
        latency="interactive",
        growth="fast",
        mutability="occasional",
    )
    assert result["leader"] is None
    assert result["deciding_question"].count("?") == 1
    assert all(each["family"] in result["deciding_question"] for each in result["candidates"][:2])


def test_none_viable_is_a_stop(memtend):
    assert len(ruled_out(weigh(memtend, expect=4, p99_ms=5))) == 4


def test_an_unknown_choice_lists_the_known_ones(memtend):
    spec = memtend.file([EASY | {"growth": "huge"}])
    assert "steady" in memtend("assess", "architecture", spec, expect=3).err


def test_a_corpus_says_which_needs_were_measured(memtend):
    memtend.load(["The ledger listens on port 7410."])
    result = memtend("assess", "architecture", "--window", 4, "--json", expect=None).json
    assert result["needs"]["history_tokens"] == {"value": 8, "basis": "measured"}
    assert result["needs"]["context_window_tokens"]["basis"] == "supplied"
    assert result["needs"]["latency"]["basis"] == "estimated"
    assert ruled_out(result) == {"long context"}
