"""Fixtures for all tests. Those that run a flow share one real Prefect server."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from memtend.deployments.connection import free_port, serving
from tests.support.endpoint import Endpoint
from tests.support.product import Product

pytest_plugins = [
    "tests.support.agent_model",
    "tests.support.filled_home",
    "tests.support.prefect_fixtures",
    "tests.support.source_fixtures",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# To spare its start when running a few tests at a time, name a server of your own on loopback.
OWN_SERVER = os.environ.get("TEST_PREFECT_API_URL")

# Prefect reads its settings once, at import, so they are fixed before any test module loads.
for name in [name for name in os.environ if name.startswith(("MEMTEND_", "OPENAI_", "AWS_"))]:
    del os.environ[name]
PREFECT_HOME = tempfile.TemporaryDirectory(prefix="memtend-prefect-")
PORT = free_port()
os.environ |= {
    "PREFECT_HOME": PREFECT_HOME.name,
    "PREFECT_API_URL": OWN_SERVER or f"http://127.0.0.1:{PORT}/api",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "COLUMNS": "200",
    "AWS_EC2_METADATA_DISABLED": "true",
    # The frameworks' and mem0's telemetry, and the folder that mem0 makes as it is imported.
    "LANGSMITH_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "MEM0_TELEMETRY": "False",
    "MEM0_DIR": str(Path(PREFECT_HOME.name) / "mem0"),
}


@pytest.fixture(scope="session")
def prefect_server():
    if OWN_SERVER:
        yield OWN_SERVER
        return
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    with serving(PORT, Path(PREFECT_HOME.name) / "server.log") as url:
        yield url
        APILogWorker.drain_all()
        EventsWorker.drain_all()


@pytest.fixture
def memtend(tmp_path):
    """The command, for what needs no flow."""
    return Product(tmp_path)


@pytest.fixture
def pipeline(memtend, prefect_server):
    """The command, with the shared Prefect server running."""
    return memtend


@pytest.fixture
def model(monkeypatch):
    """A scripted endpoint, chosen as the engine."""
    with Endpoint() as endpoint:
        monkeypatch.setenv("MEMTEND_MODEL", "scripted")
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        monkeypatch.setenv("OPENAI_API_KEY", "test-key")
        yield endpoint
