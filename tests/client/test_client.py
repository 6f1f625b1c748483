import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import polars
import pytest

from memtend import Client
from memtend.client import usage
from memtend.errors import GateError, InputError, NotFoundError
from memtend.publish.manifest import read_manifest
from memtend.recall.block import strip_blocks
from memtend.schemas.base import count_tokens
from memtend.store.database import Store
from tests.support.product import chat

pytestmark = pytest.mark.usefixtures("filled")


def texts(found):
    return sorted(memory.text for memory in found.memories)


def stored(memtend, query):
    with Store(memtend.home).read() as tx:
        return tx.rows(query)


def test_filters_narrow_a_recall_and_a_project_may_be_named_by_its_alias(memtend, client):
    memtend.configure('[learning.project_aliases]\npay = "billing"')
    by_project = client.recall("when?", corpus="team", project="pay").text
    assert "Tuesdays" in by_project
    assert "staging" not in by_project
    orders = ["Filter the orders table by day first."]
    assert texts(client.recall("", corpus="team", tech="DuckDB")) == orders
    assert texts(client.recall("", corpus="team", kind="query_pattern")) == orders
    assert "orders" not in memtend("recall", "x", "--corpus", "team", "--kind", "rule").out
    with pytest.raises(InputError, match="Use one of: fact"):
        client.recall("", corpus="team", kind="gossip")


def test_chinese_is_found_when_not_everything_fits(memtend, client):
    hobbies = [{"text": f"Ran race number {n} in the rain.", "subject": "u2"} for n in range(30)]
    memtend.load(hobbies, corpus="people")
    found = client.recall("绿茶", corpus="people", subject="u2", budget=60)
    assert "我喜欢喝绿茶" in found.text
    assert count_tokens(found.text) <= 60


def test_nothing_crosses_subjects(client):
    for read in (lambda **whose: client.recall("ferries", **whose), client.browse):
        assert texts(read(corpus="people")) == ["The shop closes at six."]
        assert "walnuts" in read(corpus="people", subject="u1").text
        assert "ferries" not in read(corpus="people", subject="u1").text


def test_browsing_keeps_its_budget_and_the_core_and_says_what_is_left_out(client):
    found = client.browse(corpus="team", budget=70)
    assert count_tokens(found.text) <= 70
    assert "## Rules\n- Never force-push" in found.text
    assert f"{5 - len(found.memories)} more did not fit" in found.text
    assert strip_blocks(found.text) == ""


def test_each_newly_published_state_is_noticed_by_threads_that_keep_reading(memtend, client):
    done = threading.Event()

    def keep_reading():
        while not done.wait(0.005):
            assert "force-push" in client.recall("", corpus="team").text

    with ThreadPoolExecutor(3) as pool:
        readers = [pool.submit(keep_reading) for _ in range(3)]
        try:
            for text in ("Tabs are banned.", "Logs are kept for a month."):
                memtend("memory", "add", text, "--corpus", "team")
                assert text in client.recall("", corpus="team").text
        finally:
            done.set()
    for reader in readers:
        reader.result()


def test_recall_works_while_a_writer_holds_the_store(memtend, client):
    with ThreadPoolExecutor(1) as pool, Store(memtend.home).write():
        assert pool.submit(client.recall, "deploy", corpus="team").result(timeout=30).memories


def test_a_disabled_or_unknown_corpus_is_not_served(memtend, client):
    session = client.session("chat", corpus="team")
    session.prefix()
    memtend("corpus", "disable", "team")
    for use in (
        session.prefix,
        lambda: client.recall("x", corpus="team"),
        lambda: client.submit([chat("c", "Hello.")], corpus="team"),
        lambda: client.suggest("Tabs are banned.", corpus="team"),
    ):
        with pytest.raises(GateError, match="corpus enable team"):
            use()
    with pytest.raises(NotFoundError, match="found: people, team"):
        client.recall("x", corpus="taem")
    with pytest.raises(NotFoundError, match="no memtend home"):
        Client(memtend.folder / "nowhere").recall("x", corpus="team")


def test_use_is_recorded_in_batches_for_memories_that_still_exist(memtend, client):
    gone = memtend.id_of("staging")
    for query in ("staging", "staging", "What is the capital of Peru?"):
        client.recall(query, corpus="team")
    assert stored(memtend, "FROM store.uses") == []
    memtend("memory", "delete", gone)
    client.close()
    assert stored(memtend, "FROM store.uses") == []
    assert memtend("sql", "SELECT queries FROM recalls", "--json").json == [{"queries": 3}]


def test_only_a_real_match_counts_as_use(memtend, client):
    for query in ("staging", "staging", "What is the capital of Peru?", ""):
        assert len(client.recall(query, corpus="team").memories) == 5
    client.browse(corpus="team")
    client.close()
    used = stored(memtend, "SELECT memory_id, recalls FROM store.uses")
    assert used == [(memtend.id_of("staging"), 2)]


def test_use_is_recorded_unasked_after_a_while(memtend, client, monkeypatch):
    monkeypatch.setattr(usage, "FLUSH_SECONDS", 0.01)
    before = set(threading.enumerate())
    client.recall("staging", corpus="team")
    for timer in set(threading.enumerate()) - before:
        timer.join(30)
    assert stored(memtend, "SELECT memory_id FROM store.uses") == [(memtend.id_of("staging"),)]


def test_a_script_loads_no_orchestrator_and_records_use_as_it_ends(memtend):
    script = """if True:
        import sys
        from memtend import Client
        client = Client(sys.argv[1])
        client.session("chat", corpus="team").inject([{"role": "user", "content": "Hello"}])
        client.submit([{"messages": [{"role": "user", "content": "Hello"}]}], corpus="team")
        client.suggest("Tabs are banned.", corpus="team")
        assert not {"prefect", "great_expectations"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script, memtend.home.root], check=True)
    assert len(stored(memtend, "FROM store.uses")) == 2


def test_submit_redacts_publishes_nothing_and_takes_a_conversation_once(memtend, client):
    shown = read_manifest(memtend.home)
    said = chat("c1", "The pager rota is mailed from quill@example.org.")
    assert client.submit([said], corpus="team").unchanged == 0
    assert client.submit(polars.DataFrame([said]), corpus="team").unchanged == 1
    [(body,)] = stored(memtend, "SELECT body FROM store.transcripts")
    assert "pager rota" in body
    assert "quill@" not in body
    assert read_manifest(memtend.home) == shown


def test_one_broken_record_stops_the_whole_hand_over(memtend, client):
    with pytest.raises(InputError, match=r"Record 2: .*no list of messages"):
        client.submit([chat("c1", "Hello."), {"id": "c2"}], corpus="team")
    assert stored(memtend, "FROM store.conversations") == []


def test_the_next_run_learns_what_was_handed_over_and_dates_it_as_it_was_said(pipeline, client):
    pipeline.configure("[suggestions]\nreview = false")
    said = "I adopted a greyhound called Biscuit yesterday."
    client.submit([chat("c1", said, at="2023-05-24T10:00:00Z", subject=7)], corpus="people")
    client.suggest("Collects antique barometers.", corpus="people", subject=7)
    assert "barometers" not in client.recall("", corpus="people", subject=7).text

    pipeline.run([chat("c2", "Hello.")], corpus="people")

    found = client.recall("dog", corpus="people", subject=7)
    [dog] = [text for text in texts(found) if "greyhound" in text]
    assert "2023-05-23" in dog
    assert "24 May 2023:" in found.text
    assert "barometers" in found.text
