"""The sweep against a real server. No worker runs, so what it starts stays queued."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from memtend.actions import erase
from memtend.flows.curate import curate_corpus
from memtend.flows.sweep import sweep
from memtend.schemas.erasure import Target
from memtend.store.database import Store
from memtend.tasks.runtime.withholding import WithheldError
from tests.support.endpoint import verdict, verdicts
from tests.support.prefect import CHATS, FACTS


@pytest.fixture
def inbox(pipeline):
    pipeline.configure('sources = ["inbox"]')
    folder = pipeline.home.root / "inbox"
    folder.mkdir()
    return folder


@pytest.fixture
def tick(pipeline, deployed):
    return lambda: sweep(pipeline.home.root, deployed.name)


def drop(path, conversations):
    with path.open("a") as file:
        file.writelines(json.dumps(each) + "\n" for each in conversations)


def queued(api, home):
    return [run for run in api.runs(home) if run["state_type"] == "SCHEDULED"]


def turn_back(product, statement, **ago):
    with Store(product.home).write() as tx:
        tx.execute(statement, then=tx.now - timedelta(**ago))


def test_only_changed_files_are_read_and_a_bad_one_holds_up_nothing(pipeline, model, inbox):
    pipeline.load(["Lunch is at noon."])
    (inbox / "README.txt").write_text("Logs land here.")
    (inbox / "a-latin.jsonl").write_bytes(b'{"messages": [{"role": "user", "content": "\xe9"}]}')
    drop(inbox / "b.jsonl", CHATS[:2])
    drop(inbox / "c.jsonl", CHATS[2:3])

    def read():
        reading = curate_corpus(pipeline.home.root, "team").reading
        return reading.read, len(reading.unreadable), reading.passed_over

    assert read() == (3, 1, 1)
    assert read() == (0, 0, 0)
    drop(inbox / "c.jsonl", CHATS[3:])
    assert read() == (2, 0, 0)
    assert set(FACTS) <= set(pipeline.texts())


def test_a_pass_waits_to_be_run_by_hand_and_is_then_queued_once(pipeline, model, api, inbox, tick):
    pipeline.load(FACTS[:1])
    drop(inbox / "new.jsonl", CHATS)
    assert tick() == {"team": ["Left alone until run by hand: curate, consolidate, forget."]}
    assert "until it has succeeded by hand: `memtend run --corpus team`" in pipeline("status").out
    pipeline.run(CHATS[:1], "--dry-run")
    tick()
    assert not queued(api, pipeline.home)

    pipeline.run(CHATS[:1])
    tick()
    assert "Under way" in tick()["team"][0]
    [run] = queued(api, pipeline.home)
    assert (run["name"], run["parameters"]["limit"]) == ("curate-team", 500)
    [corpus] = pipeline("status", "--json").json["corpora"]
    assert corpus["never_run_by_hand"] == ["consolidate", "forget"]


def test_a_run_lost_with_its_worker_stops_counting_as_under_way(pipeline, model, api, inbox, tick):
    pipeline.run(CHATS[:1])
    drop(inbox / "new.jsonl", CHATS)
    tick()
    [run] = queued(api, pipeline.home)
    api.post(f"flow_runs/{run['id']}/set_state", state={"type": "PENDING"}, force=True)
    assert "Under way" in tick()["team"][0]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("memtend.flows.runtime.dispatch._START_UP", timedelta(0))
        assert "Started" in tick()["team"][0]
    assert api.states(pipeline.home, "curate-team") == ["COMPLETED", "CRASHED", "SCHEDULED"]


def test_overdue_passes_are_queued_but_not_a_held_consolidation(pipeline, model, api, tick):
    for corpus in ("calm", "held"):
        pipeline.load(FACTS[:1], corpus=corpus)
        pipeline.consolidate(corpus=corpus)
        pipeline.load([f"{fact} Really." for fact in FACTS], corpus=corpus)
    pipeline("forget", "--corpus", "calm")
    model.script["judge"] = lambda r: verdicts(verdict(e, "delete") for e in r.material["judge"])
    pipeline.consolidate(corpus="held", expect=2)
    tick()
    assert not queued(api, pipeline.home)

    turn_back(pipeline, "UPDATE store.runs SET started_at = $then", days=8)
    assert "held plan" in tick()["held"][-1]
    runs = {run["name"]: run["parameters"] for run in queued(api, pipeline.home)}
    assert runs.keys() == {"consolidate-calm", "forget-calm"}
    assert runs["consolidate-calm"]["revisit"]


def test_a_core_over_budget_is_queued_for_consolidation(pipeline, model, api, tick):
    pipeline.configure("[forgetting]\ncore_tokens = 20")
    pipeline.load(FACTS[:1])
    pipeline.consolidate()
    pipeline.load([{"text": fact, "priority": "strong"} for fact in FACTS[1:]])
    assert tick()["team"][0] == "Started consolidate (the core is over budget)."


def test_a_failing_corpus_stops_neither_the_others_nor_an_erasure(pipeline, model, api, tick):
    pipeline.run(CHATS[:1], corpus="broken")
    pipeline.run(CHATS[:2], "--limit", 1, corpus="sound")
    (pipeline.home.root / "loop").mkdir()
    (pipeline.home.root / "loop" / "a.jsonl").symlink_to("a.jsonl")
    pipeline.configure('[corpora.broken]\nsources = ["loop/*.jsonl"]')
    erase.request(pipeline.home, Target.SUBJECT, "person-0", None, "tester")

    with pytest.raises(WithheldError, match="failed for broken"):
        tick()
    assert {run["name"] for run in queued(api, pipeline.home)} == {"curate-sound", "erase"}


def test_status_says_when_the_sweep_ran_and_warns_when_it_has_stopped(pipeline):
    pipeline.load(FACTS[:1])
    assert "has never run" in pipeline("status").out
    before = datetime.now(UTC)
    sweep(pipeline.home.root, "unused")
    status = pipeline("status", "--json")
    assert datetime.fromisoformat(status.json["sweep"]["last_ran_at"]) >= before
    assert not status.err

    turn_back(pipeline, "UPDATE store.state SET swept_at = $then", minutes=31)
    status = pipeline("status", "--json")
    assert status.json["sweep"]["stopped"]
    assert "The sweep has stopped" in status.err
