"""Every released format opens whole."""

import json
import tarfile

import pytest
from fastapi.testclient import TestClient

from memtend import Client
from memtend.pipeline.publish import publish
from memtend.publish.manifest import read_manifest
from memtend.server.app import build_app
from memtend.store.migrate import MIGRATIONS
from tests.promises import homes


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1), ids="format-{}".format)
def expected(request, memtend):
    with tarfile.open(homes.HERE / f"format-{request.param}.tar.xz") as archive:
        archive.extractall(memtend.folder, filter="data")
    return json.loads((memtend.folder / "expected.json").read_text())


def test_what_it_published_is_still_served(memtend, expected):
    memtend.home.persona("team").write_text("Be thorough.\n")
    with Client(memtend.home.root) as client:
        assert client.session("chat", corpus="team").prefix() == expected["prefix"]
        assert "I keep bees." in client.recall("hobby", corpus="people", subject="ann").text
        assert "(disputed) Sessions" in client.recall("sessions", corpus="team").text
    with TestClient(build_app(memtend.home), base_url="http://127.0.0.1") as http:
        headers = {"Authorization": f"Bearer {expected['token']}"}
        answer = http.post("/v1/corpora/team/recall", json={"query": "data"}, headers=headers)
    assert homes.CORE in answer.json()["text"]


def test_every_row_is_there_when_it_is_published_anew(memtend, expected):
    memtend.home.analysts_copy.unlink()
    memtend("corpus", "enable", "team")
    present = homes.views(memtend)
    for view, rows in expected["views"].items():
        assert rows, f"The home should have something in {view}."
        kept = [{column: row[column] for column in rows[0]} for row in present[view]]
        assert sorted(kept, key=repr) == sorted(rows, key=repr)


def test_its_history_and_unfinished_work_carry_on(pipeline, expected):
    pipeline("apply", expected["planned"])
    pipeline("undo", expected["merged"])
    reading = pipeline.run([homes.LEARNT, homes.ERASED]).json["reading"]
    assert (reading["unchanged"], reading["kept_out"]) == (1, 1)
    texts = " ".join(pipeline.texts())
    assert all(words in texts for words in ("by tag", "kilns cool", "Kilns cool", "on Fridays"))
    pipeline("verify")


def test_the_next_publish_brings_every_index_to_the_current_format(memtend, expected):
    publish(memtend.home)
    assert all(map(read_manifest(memtend.home).index_of, ("team", "people")))
    assert not list(memtend.home.published.glob("*/index.json"))
    with Client(memtend.home.root) as client:
        assert "(disputed) Sessions" in client.recall("sessions", corpus="team").text


def test_reading_a_conversation_again_finds_its_memory_under_the_old_id(pipeline, expected):
    pipeline("memory", "edit", pipeline.id_of("digest"), "--text", "The kettle is descaled weekly.")
    pipeline.run([homes.LEARNT], "--redo", "all")
    assert not [text for text in pipeline.texts() if "digest" in text]
