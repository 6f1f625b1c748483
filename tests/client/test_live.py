"""How an application's writes sit with the flows, the audit log and each other."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from memtend import Client
from memtend.actions import learn_now
from memtend.errors import BusyError, GateError, InputError
from memtend.flows.curate import curate_corpus
from memtend.store.tables import requests
from tests.support.product import chat

ANN = {"corpus": "people", "subject": "ann"}


def texts(client):
    return [memory.text for memory in client.memories(**ANN).memories]


@pytest.fixture
def fresh(memtend):
    with Client(memtend.home.root, create=True) as client:
        client.create_corpus("people", privacy="personal")
        yield client


def test_writes_at_the_same_time_are_each_a_run_that_can_be_undone(fresh, memtend):
    said = [f"I have climbed hill number {n % 20}." for n in range(40)]
    with ThreadPoolExecutor(16) as pool:
        made = list(pool.map(lambda text: fresh.remember(text, **ANN), said))
    assert [memory.text for memory in made] == said
    assert [memory.evidence for memory in fresh.memories(**ANN).memories] == [2] * 20

    for change in reversed(fresh.history(made[0].id, **ANN)):
        memtend("undo", change.run_id)
    assert sorted(texts(fresh)) == sorted(set(said) - {said[0]})
    assert len(fresh.recall("hills", **ANN).memories) == 19


def test_the_next_run_judges_what_was_remembered_and_learns_nothing_twice(fresh, pipeline):
    fresh.remember("I live in Ghent.", **ANN)
    fresh.remember("I moved to Turin.", **ANN)
    said = chat("c1", "I am allergic to sesame.", subject="ann")
    [learnt] = fresh.submit([said], corpus="people", learn_now=True).added

    assert pipeline.run([said], corpus="people").json["reading"]["unchanged"] == 1
    assert texts(fresh) == [learnt.text, "I moved to Turin."]
    assert fresh.get(learnt.id, **ANN).evidence == 1
    pipeline("verify")


def test_a_hand_over_without_times_waits_for_a_sweep_but_not_for_a_person(fresh, pipeline):
    fresh.submit([chat("c1", "I am allergic to sesame.", subject="ann", at=None)], corpus="people")
    curate_corpus(pipeline.home.root, "people", scheduled=True)
    assert texts(fresh) == []
    pipeline("run", "--corpus", "people")
    assert texts(fresh) == ["User: I am allergic to sesame."]


def test_learning_at_once_waits_for_the_corpus_and_loses_nothing(fresh, memtend, monkeypatch):
    monkeypatch.setattr(learn_now, "_WAIT_SECONDS", 0.1)
    said = [chat("c1", "I am allergic to sesame.", subject="ann")]
    with ThreadPoolExecutor(1) as pool, memtend.home.lock("corpus-people"):
        waiting = pool.submit(fresh.submit, said, corpus="people", learn_now=True)
        assert isinstance(waiting.exception(), BusyError)
    assert len(fresh.submit(said, corpus="people", learn_now=True).added) == 1


def test_learning_at_once_keeps_to_the_recorded_engine(fresh, model):
    with pytest.raises(GateError, match="corpus enable"):
        fresh.submit([chat("c1", "I keep bees.", subject="ann")], corpus="people", learn_now=True)
    assert model.requests == []


def test_learning_at_once_stops_at_the_spend_cap(model, fresh, memtend):
    memtend.configure("spend.run.calls = 1")
    said = [chat("c1", "I keep bees.", subject="ann")]
    stopped = fresh.submit(said, corpus="people", learn_now=True)
    assert (stopped.added, len(model.requests)) == ((), 1)
    assert "calls" in stopped.findings[0]
    memtend.configure("")
    assert [m.text for m in fresh.submit(said, corpus="people", learn_now=True).added] == [
        "I keep bees."
    ]


def test_learning_at_once_says_that_it_cannot_read_a_key_from_prefect(
    model, fresh, memtend, monkeypatch
):
    memtend.configure('model.api_key_block = "key"')
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        fresh.submit([chat("c1", "I keep bees.", subject="ann")], corpus="people", learn_now=True)


def test_what_was_deleted_is_learnt_again_only_from_new_messages(fresh):
    def told(chat_id, *more):
        said = chat(chat_id, "I am allergic to sesame.", *more, subject="ann")
        return fresh.submit([said], corpus="people", learn_now=True).added

    fresh.delete(told("c1")[0].id, **ANN)
    assert told("c1", "Thanks!") == ()
    assert len(told("c2")) == 1


def test_a_shared_memory_keeps_no_label_of_someone_who_is_erased(fresh, memtend):
    uma, rule = "6f1c2b9e-3d4a-4c5b-8e7f-0a1b2c3d4e5f", "Never deploy the shop on Fridays."
    fresh.create_corpus("team", privacy="shared")
    for subject, labels in (("ben", {"app": "wiki"}), (uma, {"user_id": uma, "topic": "bassoon"})):
        said = chat(f"of {subject[:3]}", rule, subject=subject) | {"metadata": labels}
        fresh.submit([said], corpus="team", learn_now=True)
    [before] = fresh.recall("deploy", corpus="team").memories
    assert before.metadata["topic"] == "bassoon"
    assert memtend.files_holding(uma) == []

    fresh.erase(subject=uma)
    [after] = fresh.recall("deploy", corpus="team").memories
    assert after.metadata == {"app": "wiki"}
    assert memtend.files_holding("bassoon") == []


def test_a_key_that_is_used_again_much_later_erases_again(fresh, monkeypatch):
    first = fresh.erase(subject="ann", idempotency_key="erase-ann")
    fresh.remember("I keep cats.", **ANN)
    assert fresh.erase(subject="ann", idempotency_key="erase-ann") == first

    monkeypatch.setattr(requests, "REMEMBERED_FOR", timedelta(0))
    assert fresh.erase(subject="ann", idempotency_key="erase-ann").removed["memories"] == 1
    assert texts(fresh) == []
