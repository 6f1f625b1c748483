"""What a command has removed is not served, even if it is killed before it publishes."""

import os
import signal
import subprocess
import sys

import pytest
from starlette.testclient import TestClient

from memtend.errors import GateError
from memtend.flows.sweep import sweep
from memtend.server.app import build_app

pytestmark = pytest.mark.usefixtures("filled")

# The real command, which kills itself when the named function is called or has returned.
DYING = """
import os, pkgutil, signal, sys
from memtend.cli.app import invoke

when, module, name, *arguments = sys.argv[1:]
owner = pkgutil.resolve_name(module)
original = getattr(owner, name)

def die(*given):
    if when == "after":
        original(*given)
    os.kill(os.getpid(), signal.SIGKILL)

setattr(owner, name, die)
invoke(arguments)
"""
RECORDED = ("after", "memtend.actions.erase", "request")
BEFORE_PUBLISH = ("before", "memtend.pipeline.publish", "publish_indexes")
BEFORE_COMMIT = ("after", "memtend.store.withdrawals", "record")


def killed(product, moment, *command):
    arguments = [sys.executable, "-c", DYING, *moment, *command, "--home", product.home.root]
    assert subprocess.run(arguments, env=os.environ, check=False).returncode == -signal.SIGKILL


@pytest.fixture
def served(memtend, client):
    """All that a client and a server, both running already, give out of `team`."""
    token = memtend("token", "create", "reader", "--corpus", "team", "--role", "read", "--json")
    headers = {"Authorization": f"Bearer {token.json['secret']}"}
    with TestClient(build_app(memtend.home), base_url="http://127.0.0.1") as http:

        def texts():
            answer = http.post("/v1/corpora/team/recall", json={"query": "x"}, headers=headers)
            found = (client.recall("x", corpus="team"), client.browse(corpus="team"))
            return " ".join([answer.text, *(each.text for each in found)])

        assert texts().count("force-push") >= 3
        yield texts


def test_a_recorded_erasure_stops_recall_and_thaws_prefixes(pipeline, client, served):
    session = client.session("chat", corpus="team")
    assert "rollback" in session.prefix()
    killed(pipeline, RECORDED, "erase", "--subject", "u1", "--yes")
    left = served() + session.prefix()
    assert ("rollback" in left, "force-push" in session.prefix()) == (False, True)
    assert "Finished the erasure" in pipeline("status").err
    assert pipeline.files_holding("rollback") == []


def test_a_recorded_deletion_of_a_corpus_stops_its_prefixes_too(pipeline, client):
    session = client.session("chat", corpus="team")
    assert session.prefix()
    killed(pipeline, RECORDED, "corpus", "delete", "team", "--yes")
    with pytest.raises(GateError):
        session.prefix()


def test_a_killed_undo_is_not_served_and_is_noticed_until_it_is_published(pipeline, served):
    run = pipeline.load(["The zeppelin is blue."]).json["run_id"]
    assert "zeppelin" in served()
    killed(pipeline, BEFORE_PUBLISH, "undo", run)
    assert ("zeppelin" in served(), "Tuesdays" in served()) == (False, True)

    assert "team is behind" in pipeline("status").err
    assert "what is published is up to date" in pipeline("verify", expect=4).err
    assert "Published" in sweep(pipeline.home.root, "unused")["team"][0]
    assert pipeline("status", "--json").json["unpublished"] == []
    pipeline("verify")


def test_a_killed_edit_hides_the_old_wording_and_a_new_prefix_has_the_new(memtend, client, served):
    rule = memtend.id_of("force-push")
    killed(memtend, BEFORE_PUBLISH, "memory", "edit", rule, "--text", "Never rewrite history.")
    assert "force-push" not in served()
    assert "Never rewrite history." in client.session("new", corpus="team").prefix()


def test_a_deletion_that_was_never_committed_is_served_again_after_a_publish(memtend, served):
    killed(memtend, BEFORE_COMMIT, "memory", "delete", memtend.id_of("Tuesdays"))
    assert memtend("status", "--json").json["unpublished"] == ["team"]
    memtend("corpus", "enable", "team")
    assert "Tuesdays" in served()


def test_a_corpus_that_is_disabled_under_bad_settings_is_not_served(memtend, client):
    assert client.recall("x", corpus="team").text
    memtend.configure("[forgeting]\ncapacity = 5")
    assert "neither curated nor served" in memtend("corpus", "disable", "team", expect=3).out
    with pytest.raises(GateError, match="disabled"):
        client.recall("x", corpus="team")
    assert client.recall("x", corpus="people").text

    memtend.configure("")
    assert memtend("status", "--json").json["unpublished"] == ["team"]
    memtend("corpus", "enable", "team")
    assert client.recall("x", corpus="team").text


def test_what_agents_write_and_previews_leave_nothing_behind(pipeline, client):
    client.suggest("Tabs are banned.", corpus="team")
    pipeline("erase", "--subject", "u1", "--dry-run")
    pipeline.configure("[forgetting]\ncapacity = 3")
    assert pipeline("forget", "--corpus", "team", "--dry-run", "--json").json["operations"]
    client.suggest("Spaces are banned.", corpus="team")
    assert pipeline("status", "--json").json["unpublished"] == []
    assert len(client.recall("x", corpus="team").memories) == 5
