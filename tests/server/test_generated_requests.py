"""Requests that schemathesis makes up from the OpenAPI document."""

import subprocess
import sys

from tests.support.serving import served, token_for

_SETTINGS = """
parameters = { "path.corpus" = "people" }
[checks]
enabled = false
not_a_server_error.enabled = true
response_schema_conformance.enabled = true
"""


def test_no_request_gets_a_server_error(stocked, tmp_path):
    stocked.configure("server.requests_per_minute = 100000\nsuggestions.per_hour = 100000")
    secret = token_for(stocked.home, "app", "write", "people")
    (tmp_path / "schemathesis.toml").write_text(_SETTINGS)
    command = [sys.executable, "-m", "schemathesis.cli", "run", "--seed=1", "--max-examples=15"]
    command += ["--phases=fuzzing", "--generation-database=none", "--warnings=off"]
    command += ["--header", f"Authorization: Bearer {secret}"]
    with served(stocked.home) as url:
        done = subprocess.run(
            [*command, f"{url}/v1/openapi.json"], cwd=tmp_path, capture_output=True, text=True
        )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 16" in done.stdout
