import json
from datetime import UTC, datetime, timedelta

import pytest

from memtend import Client
from memtend.reports.assessments.specs import SAMPLES
from memtend.store.database import Store

SPEC = json.loads((SAMPLES / "cost.json").read_text())


def cost(memtend, *arguments):
    return memtend("assess", "cost", *arguments, "--json", expect=None).json


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def record_call(memtend, usd, days_ago=0):
    at = datetime.now(UTC).replace(tzinfo=None) - timedelta(days_ago)
    call = {"prompt_tokens": 900, "completion_tokens": 100, "cost_usd": usd, "called_at": at}
    with Store(memtend.home).write() as tx:
        about = {"run_id": "r", "corpus": "team", "stage": "curate", "model": "m", "outcome": "ok"}
        tx.insert("model_calls", [call], **about)


def test_the_sample_gives_the_known_figures(memtend):
    result = cost(memtend, "--sample")
    assert result["construction_usd_per_day"]["value"] == pytest.approx(19.296)
    assert result["query_usd_per_day"]["value"] == pytest.approx(14.04096)
    assert result["accuracy"] == {"value": 0.72, "basis": "supplied"}
    assert codes(result) == ["construction_dominates", "few_queries_per_record", "shared_endpoint"]
    shown = memtend("assess", "cost", "--sample", expect=2).out
    assert "57.9%" in shown
    assert "$0.0386" in shown


def test_memory_that_is_read_often_has_no_findings(memtend):
    spec = SPEC | {"construction": {"records_per_day": 120, "prompt_tokens": 2000}}
    assert "No findings" in memtend("assess", "cost", memtend.file([spec])).out


def test_an_unknown_price_is_not_zero(memtend):
    spec = memtend.file([SPEC | {"usd_per_million_tokens": {}, "model": "home-grown-7"}])
    result = cost(memtend, spec)
    assert result["total_usd_per_day"]["value"] is None
    assert result["usd_per_correct_answer"]["value"] is None
    assert "$" not in memtend("assess", "cost", spec, expect=2).out


def test_listed_prices_stand_in_for_missing_ones(memtend):
    named = {"model": "gpt-4o-mini", "embedding_model": "text-embedding-3-small"}
    spec = memtend.file([SPEC | named | {"usd_per_million_tokens": {"output": 0}}])
    expected = 400 * 12_000 * (0.15 + 0.02) / 1e6
    assert cost(memtend, spec)["construction_usd_per_day"]["value"] == pytest.approx(expected)


def test_no_queries_means_no_cost_per_answer(memtend):
    spec = SPEC | {"query": {"queries_per_day": 0, "prompt_tokens": 100}}
    assert cost(memtend, memtend.file([spec]))["usd_per_correct_answer"]["value"] is None


@pytest.mark.parametrize(
    "change", [{"accuracy": 72}, {"acuracy": 0.7}, {"query": {"queries_per_day": -1}}], ids=str
)
def test_a_slip_in_a_spec_is_named(memtend, change):
    refusal = memtend("assess", "cost", memtend.file([SPEC | change]), expect=3)
    assert next(iter(change)) in refusal.err


def test_a_corpus_is_costed_from_its_calls_and_recalls(memtend):
    memtend.load(["The ledger listens on port 7410.", "Invoices are kept for seven years."])
    record_call(memtend, usd=0.5)
    record_call(memtend, usd=99, days_ago=3)
    client = Client(memtend.home.root)
    for _ in range(4):
        client.recall("which port?", corpus="team")
    client.close()

    result = cost(memtend, "--days", 1, "--price", 1000, "--accuracy", 0.5)
    reading = result["query_tokens_per_day"]["value"] / 1000
    assert reading > 0
    assert result["construction_usd_per_day"] == {"value": 0.5, "basis": "measured"}
    assert result["queries_per_record"] == {"value": 2, "basis": "measured"}
    assert result["usd_per_correct_answer"]["value"] == pytest.approx((0.5 + reading) / 4 / 0.5)

    assert cost(memtend)["construction_usd_per_day"]["value"] == pytest.approx(99.5 / 4)
    record_call(memtend, usd=None)
    assert cost(memtend)["construction_usd_per_day"]["value"] is None


def test_an_endpoint_shared_with_live_queries_is_a_finding(memtend, model):
    memtend.load(["The ledger listens on port 7410."])
    assert "shared_endpoint" in codes(cost(memtend, "--query-endpoint", model.url))
    assert "shared_endpoint" not in codes(cost(memtend, "--query-endpoint", "https://example.org"))
