"""Real processes, really killed."""

import pytest

from memtend.flows.sweep import sweep
from tests.support.prefect import CHATS, FACTS, Curating

TWO_BATCHES = "[intake]\nbatch_size = 2"
FIRST_ONLY = ("extract", "forget", "publish")
EACH_BATCH = ("check-batch", "summarize", "curate", "judge", "check", "apply", "commit")


def assert_the_next_run_finishes(product, api, path):
    product("run", path, "--corpus", "team")
    assert product.texts() == sorted(FACTS)
    assert product.column("SELECT operation FROM audit_log") == ["create"] * len(FACTS)
    assert product.column("SELECT status FROM conversations") == ["curated"] * len(FACTS)
    assert api.slot(product.home)["active_slots"] == 0
    product("verify")


@pytest.mark.parametrize("stage", [*FIRST_ONLY, *EACH_BATCH])
def test_after_a_kill_at_any_stage_nothing_is_lost_doubled_or_left(pipeline, model, api, stage):
    pipeline.configure(TWO_BATCHES)
    path = pipeline.file(CHATS)
    victim = Curating(pipeline, path, stage=(stage, 1 if stage in FIRST_ONLY else 2))
    victim.wait_for_stage()
    victim.kill()
    assert api.slot(pipeline.home)["active_slots"] == (stage != "publish")

    assert_the_next_run_finishes(pipeline, api, path)
    assert api.states(pipeline.home, "curate-team") == ["CRASHED", "COMPLETED"]
    assert pipeline.column("SELECT status FROM runs ORDER BY started_at") == [
        "completed" if stage == "publish" else "crashed",
        "completed",
    ]
    # As the second batch begins, the first one's two requests may still be in flight.
    in_flight = 2 if stage in ("check-batch", "summarize") else 0
    assert len(model.asked("summarize")) <= len(FACTS) + in_flight, "no more is paid for twice"


def test_the_sweep_clears_up_after_a_run_killed_in_a_model_call(pipeline, thinking, api):
    victim = Curating(pipeline, pipeline.file(CHATS))
    assert thinking.asked.wait(300)
    assert "crashed" not in str(sweep(pipeline.home.root, "unused")), "it is only slow"
    assert api.states(pipeline.home, "curate-team") == ["RUNNING"]

    victim.kill()
    assert pipeline("status", "--json").json["corpora"][0]["last_run"]["status"] == "crashed"
    assert "Runs marked as crashed: 1." in sweep(pipeline.home.root, "unused")["team"]
    assert pipeline.column("SELECT status FROM runs") == ["crashed"]
    assert api.states(pipeline.home, "curate-team") == ["CRASHED"]
    assert api.slot(pipeline.home)["active_slots"] == 0


def test_a_slot_whose_lease_the_server_forgot_is_taken_back(pipeline, api):
    pipeline.load(FACTS[:1])
    pipeline("forget", "--corpus", "team")
    limit = f"/v2/concurrency_limits/{api.slot(pipeline.home)['id']}"
    api.request("PATCH", limit, json={"active_slots": 1})
    pipeline("forget", "--corpus", "team")
    assert api.slot(pipeline.home)["active_slots"] == 0


@pytest.mark.parametrize("stage", ["commit", "publish"])
def test_a_full_disk_leaves_the_last_good_state_readable(pipeline, model, api, stage):
    pipeline.run(CHATS[:1])
    path = pipeline.file(CHATS)
    assert Curating(pipeline, path, stage=(stage, 1), full_disk=True).finish() == 3

    assert pipeline.texts() == FACTS[:1]
    assert FACTS[0] in pipeline("recall", "invoices", "--corpus", "team").out
    assert_the_next_run_finishes(pipeline, api, path)
