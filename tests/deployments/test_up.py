"""One `memtend up`, with its real server and worker, through a working life."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pytest
import yaml

from memtend.deployments.connection import free_port, reporting_to
from tests.support.endpoint import Endpoint
from tests.support.prefect import CHATS, FACTS, Api, Curating, all_gone, eventually
from tests.support.product import Product

GUIDE = Path(__file__).parents[2] / "docs" / "deploying.md"
SETTINGS = """
corpora.team.sources = ["inbox"]
schedule.consolidate_after_memories = 3
model = {{ name = "scripted", base_url = "{url}" }}
"""


class Service:
    def __init__(self, product, model):
        self.product, self.model, self.port = product, model, free_port()
        self.api = Api(f"http://127.0.0.1:{self.port}/api")
        self.process = None

    def command(self, *arguments):
        """As typed in a fresh shell, which knows of no Prefect server."""
        return subprocess.Popen(
            [sys.executable, "-m", "memtend", *arguments, "--home", self.product.home.root],
            env={key: value for key, value in os.environ.items() if not key.startswith("PREFECT")},
            stdout=subprocess.PIPE,
            text=True,
        )

    def start(self):
        self.process = self.command("up", "--port", str(self.port))
        self.ui, self.sign_in = (self.process.stdout.readline().split()[-1] for _ in range(2))

    def stop(self, how):
        family = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(how)
        self.process.communicate(timeout=300)
        eventually(lambda: all_gone(family))
        return self.process.returncode

    def begin(self, flow, **parameters):
        deployment = self.api.get(f"deployments/name/{flow}/memtend")
        return self.api.post(
            f"deployments/{deployment['id']}/create_flow_run", parameters=parameters
        )

    def wait_for(self, name):
        eventually(lambda: "COMPLETED" in self.api.states(self.product.home, name))


@pytest.fixture(scope="module")
def installed(tmp_path_factory, prefect_server):
    with Endpoint() as model:
        product = Product(tmp_path_factory.mktemp("service"))
        product.configure(SETTINGS.format(url=model.url))
        (product.home.root / "inbox").mkdir()
        product.run(CHATS[:1])
        product.consolidate()
        service = Service(product, model)
        yield service
        if service.process and service.process.poll() is None:
            service.stop(signal.SIGTERM)


@pytest.fixture
def up(installed):
    if not installed.process or installed.process.poll() is not None:
        installed.start()
    return installed


@pytest.fixture
def model(up):
    return up.model


def test_it_serves_the_ui_and_the_review_page_to_this_machine_alone(up):
    page = httpx.get(up.ui, headers={"Accept": "text/html"}, follow_redirects=True, timeout=120)
    assert "Prefect" in page.text
    assert "team" in httpx.Client(follow_redirects=True, timeout=120).get(up.sign_in).text
    for name in ("Host", "Origin"):
        answer = httpx.get(f"{up.api.url}/health", headers={name: "other.example"}, timeout=120)
        assert answer.is_error or "access-control-allow-origin" not in answer.headers
        assert answer.is_error == (name == "Host")


def test_a_dropped_file_becomes_memories_and_their_event_starts_consolidation(up):
    up.wait_for("sweep")
    dropped = up.product.home.root / "inbox" / "new.jsonl"
    dropped.write_text("\n".join(map(json.dumps, CHATS)))
    up.begin("sweep")
    up.wait_for("curate-team")
    assert up.product.texts() == sorted(FACTS)

    up.wait_for("consolidate-team")
    [run] = up.api.runs(up.product.home, "consolidate-team")
    assert run["idempotency_key"].startswith("automation")


def test_other_commands_find_it(up):
    forget = up.command("forget", "--corpus", "team")
    forget.communicate()
    assert up.api.states(up.product.home, "forget-team") == ["COMPLETED"]
    assert up.product("status", "--json").json["prefect_api_url"] == up.api.url
    second = up.command("up", "--port", "0")
    second.communicate()
    assert second.returncode == 3


def test_the_documented_automation_notifies(up):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    from memtend.flows.runtime.events import Event, emit

    heard = []

    class Listener(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Listener) as listener:
        url = f"http://127.0.0.1:{listener.server_port}"
        block = CustomWebhookNotificationBlock(name="pager", url=url, json_data={"t": "{{body}}"})
        [written] = re.findall(r"```yaml\n(.*?)```", GUIDE.read_text(), re.DOTALL)
        with reporting_to(up.api.url):
            automation = yaml.safe_load(written.replace("BLOCK_ID", str(block.save("pager"))))
        up.api.post("automations/", **automation)
        assert set(automation["trigger"]["expect"]) == set(Event) - {Event.CONSOLIDATION_DUE}

        # The server takes a moment to load a new automation.
        listener.timeout = 3

        def is_heard():
            with reporting_to(up.api.url):
                emit(Event.PLAN_HELD, "team", run_id="abc")
            listener.handle_request()
            return heard

        assert "memtend.plan.held in team" in eventually(is_heard)[0]


def test_a_run_outlives_a_server_that_is_killed_and_restarted(up, thinking):
    product = up.product
    run = Curating(product, product.file(CHATS), "steady", api=up.api.url)
    assert thinking.asked.wait(300)
    assert up.stop(signal.SIGKILL) == -signal.SIGKILL
    up.start()
    thinking.answer.set()

    assert run.finish() == 0
    texts = product.column("SELECT text FROM memories WHERE corpus = 'steady' ORDER BY ALL")
    assert texts == sorted(FACTS)
    assert up.api.slot(product.home, "steady")["active_slots"] == 0
    product("verify")


def test_ctrl_c_in_mid_run_leaves_no_process_and_loses_nothing(up, thinking):
    product, path = up.product, up.product.file(CHATS)
    product.load(["Lunch is at noon."], corpus="doomed")
    up.begin("curate-corpus", corpus="doomed", sources=[str(path)])
    assert thinking.asked.wait(300)
    threading.Timer(3, thinking.answer.set).start()
    assert up.stop(signal.SIGINT) == 0
    assert not list((product.home.private / "flow-runs").iterdir())
    assert product("status", "--json").json["prefect_api_url"] is None

    product("run", path, "--corpus", "doomed")
    assert len(product.column("FROM memories WHERE corpus = 'doomed'")) == len(FACTS) + 1
