"""Private values stop at extract, and no text at all reaches Prefect."""

import json
import os
import subprocess
import sys

from tests.support.endpoint import propose_every_note
from tests.support.product import chat

EMAIL, NAME = "quill.canary@example.com", "Ysolde Brackenridge"
SAID = f"My name is {NAME}, mail {EMAIL}. We never park the zeppelin outside, because it rusts."

# One process and one temporary server, so that Prefect's whole database is in the home.
DRIVER = """
import sys
from memtend.cli.app import invoke
from memtend.deployments.connection import prefect_session
from memtend.engines.local import engine
from memtend.home import Home
from memtend.store.database import Store

home, good, table, later = sys.argv[1:]
def run(*arguments):
    print("exit", invoke([*arguments, "--home", home]))

def crash(conversations, *_):
    raise ValueError(conversations[0].messages[0].content)

with prefect_session(Store.create(Home(home)).home):
    import os
    from prefect.settings import PREFECT_API_URL
    os.environ["PREFECT_API_URL"] = PREFECT_API_URL.value()
    run("run", good, "--corpus", "team", "--privacy", "personal", "--subject", "subject-canary")
    run("run", table, "--corpus", "team")
    engine.summarize = crash
    try:
        run("run", later, "--corpus", "other")
    except ValueError:
        print("exit crash")
    run("erase", "--subject", "subject-canary", "--yes")
"""


def test_the_model_and_the_store_see_only_redacted_text(pipeline, model):
    leaks = iter([f"Ask {NAME.lower()} about parking.", f"Write to {EMAIL} about parking."])
    model.script["curate"] = lambda request: {
        "memories": [propose_every_note(request, text=text)["memories"][0] for text in leaks]
    }
    result = pipeline.run([chat("c1", SAID, subject="subject-canary")])
    assert result.json["refusals"] == {"private_text": 2}
    assert "zeppelin" in model.requests[0].user
    assert pipeline.files_holding("zeppelin")
    for private in (EMAIL, "Ysolde", "ysolde", "subject-canary"):
        assert not any(private in json.dumps(request.body) for request in model.requests)
        assert pipeline.files_holding(private) == []


def test_redact_shows_what_a_model_would_see_and_stores_nothing(memtend):
    path = memtend.file([chat("c1", SAID, subject="subject-canary")])
    shown = {
        level: memtend("redact", path, "--privacy", level).out for level in ("shared", "personal")
    }
    assert [NAME in text for text in shown.values()] == [False, True]
    assert all(EMAIL not in text and "zeppelin" in text for text in shown.values())
    assert json.loads(shown["shared"]).keys() == {"id", "messages"}
    assert not memtend.home.root.exists()


def test_an_imported_secret_is_redacted(memtend):
    text = f"Escalations of kx4471 go to {EMAIL}."
    memtend.load(
        [{"text": text, "subject": "kx4471", "project": "/home/ysolde/x", "tech": [EMAIL]}]
    )
    assert memtend.sql("SELECT text, project, tech FROM memories") == [
        {
            "text": "Escalations of [USER_1] go to [EMAIL_1].",
            "project": "/home/[USER_1]/x",
            "tech": ["[EMAIL_1]"],
        }
    ]


def test_no_text_or_subject_reaches_prefect_even_when_things_fail(memtend, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("zeppelin,hangar\n1,2\n")
    inputs = [memtend.file([chat("c1", SAID)]), table, memtend.file([chat("c2", SAID)])]
    environment = {k: v for k, v in os.environ.items() if k != "PREFECT_API_URL"}
    done = subprocess.run(
        [sys.executable, "-c", DRIVER, memtend.home.root, *inputs],
        env=environment,
        capture_output=True,
        text=True,
        check=True,
    )
    exits = [line for line in done.stdout.splitlines() if line.startswith("exit")]
    assert exits == ["exit 0", "exit 3", "exit crash", "exit 0"]
    assert memtend.files_holding("Its message is withheld", memtend.home.prefect)
    for canary in ("zeppelin", "subject-canary", EMAIL):
        assert memtend.files_holding(canary, memtend.home.prefect) == []
