import json
from importlib.resources import files

import pytest

from memtend.deployments.connection import free_port
from tests.support.endpoint import Raw, propose_every_note
from tests.support.product import chat

FACTS = [
    "Staging is rebuilt every night from the main branch.",
    "Invoices are archived to cold storage.",
    "The kiln needs two days to cool.",
    "Ferry tickets are refundable until noon.",
]
CHATS = [chat(f"c{n}", fact) for n, fact in enumerate(FACTS)]
ONE_AT_A_TIME = "[model]\nconcurrency = 1\n"


def outcomes(pipeline):
    return dict(
        map(dict.values, pipeline.sql("SELECT outcome, count(*) FROM model_calls GROUP BY 1"))
    )


def test_each_request_is_in_the_ledger_and_a_second_run_asks_nothing(pipeline, model):
    pipeline.configure("[model.price]\nprompt = 2\ncompletion = 10")
    result = pipeline.run(CHATS)
    assert f"Redacted text is sent to {model.url.split('/')[2]}" in result.err
    assert pipeline.texts() == sorted(FACTS)
    calls = pipeline.sql("FROM model_calls")
    assert len(calls) == len(model.requests) == result.json["spent"]["calls"] == 8
    for call in calls:
        expected = (2 * call["prompt_tokens"] + 10 * call["completion_tokens"]) / 1e6
        assert call["cost_usd"] == pytest.approx(expected)

    pipeline.run(CHATS)
    assert len(model.requests) == 8


def test_a_key_alone_does_not_choose_the_llm_engine(pipeline, model, monkeypatch):
    monkeypatch.delenv("MEMTEND_MODEL")
    pipeline.run(CHATS[:1])
    assert model.requests == []

    monkeypatch.setenv("MEMTEND_MODEL", "scripted")
    assert "memtend corpus enable team" in pipeline.run(CHATS, expect=4).err
    assert model.requests == []
    assert "Redacted text is sent to" in pipeline("corpus", "enable", "team").out
    assert pipeline.run(CHATS, "--redo", "all").json["conversations"] == {"curated": 4}


def test_unusable_replies_are_asked_again_within_bounds_then_fail_visibly(pipeline, model):
    bad = {
        FACTS[0]: Raw(json.dumps({"lines": [{"messages": [1], "text": None}]})),
        FACTS[1]: Raw("Certainly! Here are my thoughts."),
        FACTS[2]: Raw(""),
        FACTS[3]: Raw(None),
        "Half a pair.": Raw('{"lines": [{"messages": [1], "text": "\\ud83d"}]}'),
    }
    model.script["summarize"] = lambda request: bad.get(request.material["messages"][0]["text"])
    chats = [*CHATS, chat("half", "Half a pair."), chat("fine", "Violins are tuned weekly.")]
    assert "--redo failed" in pipeline.run(chats, expect=2).err
    assert outcomes(pipeline) == {"invalid": 15, "ok": 2}
    reasons = pipeline.column("SELECT reason FROM conversations WHERE status = 'failed'")
    assert reasons == ["the model gave no valid reply in 3 attempts"] * 5
    assert pipeline.texts() == ["Violins are tuned weekly."]

    model.script.clear()
    assert pipeline.run(chats, "--redo", "failed").json["conversations"] == {"curated": 5}


def test_a_reply_cut_off_at_the_length_limit_splits_the_batch(pipeline, model):
    model.script["summarize"] = lambda request: (
        Raw('{"lines": [', finish_reason="length")
        if len(request.material["messages"]) > 4
        else None
    )
    pipeline.run([chat("long", *FACTS)])
    assert pipeline.texts() == sorted(FACTS)
    assert pipeline.column(
        "SELECT prompt_tokens > 0 FROM model_calls WHERE outcome = 'cut_off'"
    ) == [True]


def test_a_huge_fact_is_refused_and_the_rest_proceed(pipeline, model):
    model.script["curate"] = lambda request: (
        propose_every_note(request, text="very " * 120_000) if FACTS[0] in request.user else None
    )
    assert pipeline.run(CHATS).json["refusals"] == {"bad_length": 1}
    assert pipeline.texts() == sorted(FACTS[1:])


def test_after_a_rate_limit_the_next_run_resumes_and_pays_for_nothing_twice(pipeline, model):
    pipeline.configure(ONE_AT_A_TIME)
    model.script["summarize"] = lambda _: Raw(status=429) if len(model.requests) >= 3 else None
    assert "HTTP 429" in pipeline.run(CHATS, expect=1).err
    assert outcomes(pipeline) == {"ok": 2, "http_429": 3}

    model.script.clear()
    pipeline.run(CHATS)
    assert (pipeline.texts(), outcomes(pipeline)) == (sorted(FACTS), {"ok": 8, "http_429": 3})


def test_a_spend_cap_stops_cleanly_and_the_next_run_resumes(pipeline, model):
    pipeline.configure("[spend.run]\ncalls = 5\n[spend.day]\ncalls = 7")
    assert "spend cap" in pipeline.run(CHATS, expect=2).err
    assert len(model.requests) == 5
    assert pipeline.run(CHATS, expect=2).json["status"] == "stopped"
    assert len(model.requests) == 7

    pipeline.configure("")
    pipeline.run(CHATS)
    assert (pipeline.texts(), len(model.requests)) == (sorted(FACTS), 8)


def test_a_dollar_cap_on_a_model_of_unknown_price_is_an_error(pipeline, model):
    pipeline.configure("[spend.run]\nusd = 5")
    assert "price of scripted is unknown" in pipeline.run(CHATS, expect=3).err
    assert model.requests == []


def test_a_wrong_key_or_a_dead_endpoint_is_one_clear_message(pipeline, model, monkeypatch):
    pipeline.configure(ONE_AT_A_TIME + "max_attempts = 1")
    model.script["summarize"] = lambda _: Raw(status=401)
    assert "Check OPENAI_API_KEY" in pipeline.run(CHATS, expect=1).err
    assert len(model.requests) == 1

    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    pipeline("corpus", "enable", "team")
    assert "cannot be reached" in pipeline.run(CHATS, expect=1).err
    assert set(pipeline.column("SELECT status FROM conversations")) == {"waiting"}


@pytest.mark.parametrize("mode", ["json_schema", "tools", "json", "md_json"])
def test_text_that_looks_like_a_template_arrives_as_typed_in_the_user_message(
    pipeline, model, mode
):
    said = "Templates use {{ 7*7 }}, {0} and {% if x %} as they are."
    pipeline.configure(
        f"[model]\nmode = '{mode}'\n[learning]\nlanguage = 'Welsh'\nguidance = '{{{{ x }}}}'"
    )
    pipeline.run([chat("c1", said)])
    assert pipeline.texts() == [said]
    for request in model.requests:
        assert said in request.user
        assert said not in request.system
        assert (request.material["language"], request.material["guidance"]) == ("Welsh", "{{ x }}")


def test_one_fact_in_the_middle_of_5_mb_is_found_with_bounded_prompts(pipeline, model):
    filler = "the build goes round and round again. " * 66_000
    model.script["summarize"] = lambda request: {
        "lines": [{"messages": [1], "text": FACTS[0]}] if FACTS[0] in request.user else []
    }
    pipeline.run([chat("big", f"{filler}{FACTS[0]} {filler}")])
    assert pipeline.texts() == [FACTS[0]]
    assert max(len(request.user) for request in model.requests) < 33_000


def test_an_estimate_calls_no_model_and_stores_nothing(memtend, model, monkeypatch):
    monkeypatch.setenv("MEMTEND_MODEL", "gpt-4o-mini")
    figures = memtend.run(CHATS, "--estimate").json
    assert figures["conversations"] == 4
    assert figures["calls"] >= 8
    assert 0 < figures["cost_usd"] < 0.01
    assert (model.requests, memtend("corpus", "list", "--json").json) == ([], [])


def test_each_fixed_prompt_is_under_3000_characters():
    prompts = list((files("memtend.engines.llm") / "prompts").iterdir())
    assert prompts
    assert all(len(prompt.read_text()) < 3000 for prompt in prompts)


def test_a_chat_that_the_endpoint_always_fails_on_does_not_block_the_rest(pipeline, model):
    pipeline.configure("[model]\nmax_attempts = 1\n[intake]\nmax_crashes = 1")
    model.script["summarize"] = lambda r: Raw(status=500) if FACTS[0] in r.user else None
    assert [pipeline.run(CHATS[:2], expect=None).code for _ in range(3)] == [1, 1, 0]
    assert pipeline.texts() == FACTS[1:2]
    assert pipeline.column("SELECT id FROM conversations WHERE status = 'failed'") == ["c0"]


def test_what_did_not_fit_is_asked_again_on_redo(pipeline, model):
    model.script["summarize"] = lambda _: Raw("{", finish_reason="length")
    pipeline.run(CHATS[:1], expect=2)
    model.script.clear()
    pipeline("run", "--corpus", "team", "--redo", "failed")
    assert pipeline.texts() == FACTS[:1]
