"""What Prefect Cloud does differently, played by a proxy in front of the test server."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from prefect.settings import PREFECT_API_URL, temporary_settings

from memtend.deployments.connection import free_port
from memtend.deployments.profile import profile_url


class Cloud(BaseHTTPRequestHandler):
    def do_POST(self):
        cloud = self.server
        cloud.keys.add(self.headers["Authorization"])
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.command == "POST" and self.path in cloud.refusals:
            answer = httpx.Response(403, json={"detail": cloud.refusals[self.path]})
        else:
            answer = cloud.behind.request(self.command, self.path, content=sent)
        self.send_response(answer.status_code)
        self.send_header("Content-Length", str(len(answer.content)))
        self.end_headers()
        self.wfile.write(answer.content)

    do_GET = do_PATCH = do_POST  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def cloud(prefect_server):
    root, headers = prefect_server.removesuffix("/api"), {"Content-Type": "application/json"}
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Cloud) as server,
        httpx.Client(base_url=root, headers=headers, timeout=120) as server.behind,
    ):
        server.keys, server.refusals = set(), {}
        server.url = f"http://127.0.0.1:{server.server_port}/api"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def log_in(folder, url):
    (folder / "profiles.toml").write_text(
        f'active = "work"\n[profiles.work]\nPREFECT_API_URL = "{url}"\nPREFECT_API_KEY = "pnu_test"'
    )


@pytest.mark.parametrize(
    ("path", "refusal", "advice"),
    [
        ("/api/work_pools/", "Your plan does not support hybrid work pools.", "no process work"),
        ("/api/deployments/", "Too many deployments.", "room for 6 deployments"),
    ],
)
def test_a_plan_that_refuses_is_one_clear_message(memtend, cloud, path, refusal, advice):
    cloud.refusals[path] = refusal
    with temporary_settings({PREFECT_API_URL: cloud.url}):
        assert advice in memtend("deploy", expect=1).err


def test_a_manual_run_reports_to_the_server_of_the_active_profile(memtend, cloud, api, tmp_path):
    memtend.load(["Lunch is at noon."])
    log_in(tmp_path, cloud.url)
    environment = {name: x for name, x in os.environ.items() if not name.startswith("PREFECT_")}
    command = [sys.executable, "-m", "memtend", "forget", "--corpus", "team"]
    subprocess.run(
        [*command, "--home", memtend.home.root],
        env=environment | {"PREFECT_HOME": str(tmp_path)},
        check=True,
    )
    assert api.states(memtend.home) == ["COMPLETED"]
    assert "Bearer pnu_test" in cloud.keys


def test_a_profile_that_names_a_stopped_local_server_is_passed_over(tmp_path, monkeypatch):
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path))
    log_in(tmp_path, f"http://127.0.0.1:{free_port()}/api")
    assert profile_url() is None
