"""`memtend engine check`."""

import re

import pytest

from memtend.deployments.connection import free_port
from tests.support.batch_api import ScriptedBatches
from tests.support.endpoint import DEFAULTS, Raw


def to_change(memtend):
    parts = memtend("engine", "check", "--json", expect=2).json["parts"]
    [part] = [part for part in parts if not part["usable"]]
    return f"{part['name']}: {part['detail']}"


def test_a_usable_endpoint_passes_and_nothing_is_stored(memtend, model, monkeypatch):
    monkeypatch.setenv("MEMTEND_MODEL", "gpt-4o-mini")
    lines = memtend("engine", "check").out.splitlines()
    assert [line.split()[:2] for line in lines[:-1]] == [
        ["ok", part] for part in ("endpoint", "mode", "context", "learning", "price")
    ]
    assert f"{len(model.requests)} calls" in lines[-1]
    assert not memtend.home.root.exists()


def test_it_needs_a_model(memtend):
    assert "MEMTEND_MODEL" in memtend("engine", "check", expect=3).err


def test_it_names_a_mode_that_works(memtend, model):
    def no_schemas(request):
        return Raw(status=400) if "json_schema" in request.body.get("response_format", {}) else None

    model.script = dict.fromkeys(DEFAULTS, no_schemas)
    assert 'Set model.mode = "tools"' in to_change(memtend)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Raw(status=401), "endpoint: .*Check OPENAI_API_KEY.$"),
        (Raw(status=402), "endpoint: .*no credit"),
        (Raw("Certainly!"), "mode: .*stronger model"),
        (Raw("{", finish_reason="length"), "mode: .*cut off"),
        ({"lines": []}, "learning: .*stronger model"),
    ],
)
def test_it_says_what_to_change(memtend, model, answer, advice):
    model.script["summarize"] = lambda _: answer
    assert re.match(advice, to_change(memtend))


def test_it_reports_a_server_that_is_not_running(memtend, model, monkeypatch):
    memtend.configure("[model]\nmax_attempts = 1")
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    assert "cannot be reached" in to_change(memtend)


def test_it_finds_a_context_that_is_too_small(memtend, model):
    model.context = 4096
    assert "OLLAMA_CONTEXT_LENGTH" in to_change(memtend)
    memtend.configure("[model]\nchunk_tokens = 2500")
    memtend("engine", "check")

    model.script["summarize"] = lambda r: Raw(status=413) if len(r.user) > 4000 else None
    assert "Lower model.chunk_tokens" in to_change(memtend)


def test_an_unknown_price_matters_under_a_dollar_cap(memtend, model):
    memtend.configure("[corpora.team.spend.day]\nusd = 5")
    memtend("engine", "check")
    assert "Set model.price" in memtend("engine", "check", "--corpus", "team", expect=2).out


def test_it_tries_the_batch_api_if_that_is_set(memtend, model):
    memtend.configure("[model]\nbatch = true")
    assert "model.batch = false" in to_change(memtend)
    ScriptedBatches(model)
    memtend("engine", "check")
