"""What reaches Prefect, and what a run takes from it."""

import json
import uuid

import pytest
from prefect.blocks.system import Secret

from memtend.errors import InputError, OvertakenError, TransientError
from memtend.pipeline import publish
from tests.support.endpoint import Raw, verdict, verdicts
from tests.support.prefect import CHATS, FACTS, eventually


def last_run(api, product):
    return api.runs(product.home)[-1]


def event(api, product, name):
    run = last_run(api, product)
    return eventually(lambda: api.events(run).get(name))


def test_a_run_is_named_tagged_and_summarised_in_counts_alone(pipeline, model, api):
    pipeline.configure("[intake]\nbatch_size = 2\n[model.price]\nprompt = 1\ncompletion = 2")
    path = pipeline.file([*CHATS, {"messages": "a broken record"}])
    summary = pipeline("run", path, "--corpus", "My_team.1", "--json", expect=2).json

    run = last_run(api, pipeline)
    assert (run["name"], set(run["tags"])) == ("curate-My_team.1", {"memtend", "corpus:My_team.1"})
    shown = {artifact["type"]: artifact["data"] for artifact in api.of_run("artifacts", run)}
    assert shown["progress"] == 100
    for part in ("4 read, 1 unreadable", "4 curated", "4 create", "passed", "could not be read"):
        assert part in shown["markdown"]
    assert f"${summary['spent']['usd']:.4f}" in shown["markdown"]
    everything = json.dumps([shown, eventually(lambda: api.of_run("logs", run))])
    assert not [word for word in (*FACTS, "person-", "chat-", path.name) if word in everything]


def test_a_held_plan_is_an_event(pipeline, model, api):
    pipeline.load(FACTS)
    model.script["judge"] = lambda r: verdicts(verdict(e, "delete") for e in r.material["judge"])
    run_id = pipeline.consolidate(expect=2).json["run_id"]
    held = event(api, pipeline, "memtend.plan.held")
    assert (held["resource"]["prefect.resource.name"], held["payload"]) == (
        "team",
        {"run_id": run_id},
    )


def test_a_new_conflict_is_an_event(pipeline, api):
    pipeline.load(["The team loves Chinese food.", "The team hates Chinese food."])
    pipeline.consolidate(expect=None)
    assert event(api, pipeline, "memtend.conflict.opened")["payload"]["conflicts"] == 1


def test_a_spend_cap_is_an_event(pipeline, model, api):
    pipeline.configure("[spend.run]\ncalls = 1")
    pipeline.run(CHATS, expect=2)
    assert event(api, pipeline, "memtend.spend-cap.reached")["payload"]["calls"] == 1


def test_a_failed_gate_is_an_event(pipeline, api):
    pipeline.load(FACTS[:1])
    pipeline.configure('[model]\nname = "another"\nbase_url = "http://127.0.0.1:1/v1"')
    pipeline.consolidate(expect=4)
    assert "corpus enable" in event(api, pipeline, "memtend.gate.failed")["payload"]["reason"]


def test_prefect_does_not_multiply_a_models_attempts(pipeline, model, api):
    model.script["summarize"] = lambda _: Raw(status=503)
    pipeline.run(CHATS[:1], expect=1)
    assert len(model.requests) == 3
    shown = [artifact["data"] for artifact in api.of_run("artifacts", last_run(api, pipeline))]
    assert any("failed" in str(each) and "HTTP 503" in str(each) for each in shown)


@pytest.mark.parametrize(
    ("error", "attempts", "code"),
    [(TransientError, 2, 0), (InputError, 1, 3), (OvertakenError, 1, 1)],
)
def test_only_a_transient_error_is_retried(pipeline, monkeypatch, error, attempts, code):
    pipeline.load(FACTS[:1])
    tries = []

    def fail_once(_home):
        tries.append(1)
        if len(tries) == 1:
            raise error("Not now.")

    monkeypatch.setattr(publish, "publish", fail_once)
    pipeline("forget", "--corpus", "team", expect=code)
    assert len(tries) == attempts


def test_the_key_can_come_from_a_secret_block(pipeline, model):
    block = f"key-{uuid.uuid4().hex}"
    pipeline.configure(f'[model]\napi_key_block = "{block}"')
    assert f"no Secret block '{block}'" in pipeline.run(CHATS[:1], expect=3).err
    Secret(value="from-the-block").save(block)
    pipeline.run(CHATS[:1])
    assert {r.headers["authorization"] for r in model.requests} == {"Bearer from-the-block"}


def test_every_model_request_takes_a_turn_at_the_shared_rate_limit(pipeline, model, api):
    pipeline.configure("[model]\nrequests_per_minute = 600")
    pipeline.run(CHATS[:2])
    name = f"memtend-model-{model.url.split('/')[2].replace(':', '-')}-scripted"
    limit = api.get(f"v2/concurrency_limits/{name}")
    assert limit["slot_decay_per_second"] == 10
    turns = {
        "event": {"name": ["prefect.concurrency-limit.acquired"]},
        "resource": {"id": [f"prefect.concurrency-limit.{limit['id']}"]},
    }
    eventually(lambda: api.post("events/filter", filter=turns)["total"] == len(model.requests))
