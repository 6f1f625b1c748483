"""The engine against what providers really send. No flow is needed to see whose fault it is."""

import json
import pickle

import pytest
from pydantic import SecretStr
from pydantic_core import to_json

from memtend.engines.call_budget import CallBudget
from memtend.engines.llm.engine import LlmEngine
from memtend.engines.prices import pricer
from memtend.engines.traffic import Traffic
from memtend.errors import InputError, MemtendError, SpendCapError
from memtend.rules.spend import Allowance
from memtend.schemas.base import count_tokens
from memtend.schemas.conversation import Conversation
from memtend.schemas.policy import ChatModel, Policy, Privacy
from memtend.schemas.summary import Failure, Summary, Transcript
from tests.support.endpoint import Raw, propose_every_note
from tests.support.product import chat

ODD, PLAIN = "The kiln needs two days to cool.", "Ferry tickets are refundable until noon."
NO_LINES = '{"lines": []}'
STALLED = {"code": 502, "message": "Provider returned error"}


class Asking:
    def __init__(self, endpoint, privacy=Privacy.SHARED, **settings):
        settings = {"name": "scripted", "base_url": endpoint.url, "concurrency": 1} | settings
        self.engine = LlmEngine(privacy, Policy(model=settings), SecretStr(""))
        self.budget = CallBudget()

    def summarize(self, *chats):
        """Each chat is one text, or a tuple of them."""
        said = [chat(None, *((each,) if isinstance(each, str) else each)) for each in chats]
        transcripts = [
            Transcript(key=str(n), conversation=Conversation(**each)) for n, each in enumerate(said)
        ]
        return self.engine.summarize(transcripts, self.budget)

    def curate(self, *chats):
        return self.engine.curate(self.summarize(*chats), self.budget)

    @property
    def outcomes(self):
        return [call.outcome for call in self.budget.calls]


def on_the_odd_one(model, answer):
    model.script["summarize"] = lambda request: answer if ODD in request.user else None


@pytest.mark.parametrize(
    ("answer", "advice", "requests"),
    [
        (Raw(status=402, error={"code": 402}), "no credit", 1),
        (Raw(status=429, error={"code": "insufficient_quota"}), "no credit", 1),
        (Raw(status=400, error={"message": "Your credit balance is too low."}), "no credit", 1),
        (Raw(body={"error": {"code": 402}}), "no credit", 1),
        (Raw(status=503), "HTTP 503", 3),
        # For these a last request without the conversation shows that it is not to blame.
        (Raw(body={"error": STALLED}), "HTTP 502", 4),
        (Raw(body={"choices": [{"finish_reason": "error", "error": STALLED}]}), "HTTP 502", 4),
        (Raw(status=500), "HTTP 500", 4),
        (Raw(body=b"<html>Sign in</html>"), "other than a chat completion", 2),
        (Raw(status=403), "Check OPENAI_API_KEY", 2),
        (Raw(status=400), "model.mode", 2),
    ],
)
def test_a_fault_of_the_account_or_service_stops_and_blames_no_conversation(
    model, answer, advice, requests
):
    model.script["summarize"] = lambda _: answer
    asking = Asking(model, max_attempts=1 if requests == 2 else 3)
    with pytest.raises(MemtendError, match=advice) as stop:
        asking.summarize(ODD, PLAIN)
    assert not stop.value.may_be_the_batch
    assert len(model.requests) == len(asking.outcomes) == requests


@pytest.mark.parametrize(
    "answer",
    [
        Raw(status=403, error={"code": 403, "metadata": {"flagged_input": "insufficient_quota"}}),
        Raw(status=400, error={"code": "content_filter"}),
        Raw(None, refusal="I cannot help with that."),
        Raw("", finish_reason="content_filter"),
        Raw(status=403, error={"message": "Stopped by a rule of the gateway."}),
        Raw(status=400, error={"message": "Unexpected character."}),
    ],
)
def test_what_is_declined_fails_alone_and_is_paid_for_once(model, answer):
    on_the_odd_one(model, answer)
    asking = Asking(model)
    for _ in range(2):
        odd, plain = asking.summarize(ODD, PLAIN)
        assert (type(odd), type(plain)) == (Failure, Summary)
    assert "declined" in odd.reason
    assert sum(ODD in request.user for request in model.requests) == 1


def test_a_chat_that_is_declined_when_judged_fails_alone_and_can_be_redone(pipeline, model):
    rules = [f"The {what} kiln is fired on Mondays." for what in ("big", "small", "flagged")]
    model.script["judge"] = lambda request: (
        Raw(status=403, error={"message": "It requires moderation."})
        if "flagged" in request.user
        else None
    )
    pipeline.run([chat(f"c{n}", rule) for n, rule in enumerate(rules)], expect=2)
    assert pipeline.column("SELECT id FROM conversations WHERE status = 'failed'") == ["c2"]
    assert pipeline.texts() == rules[:2]

    model.script.clear()
    pipeline("run", "--corpus", "team", "--redo", "failed")
    assert pipeline.texts() == sorted(rules)


def test_runs_without_credit_never_fail_a_conversation(pipeline, model):
    pipeline.configure("[intake]\nmax_crashes = 1")
    model.script["summarize"] = lambda _: Raw(status=402)
    for _ in range(2):
        assert "no credit" in pipeline.run([chat("c1", PLAIN)], expect=1).err
    assert pipeline.column("SELECT status FROM conversations") == ["waiting"]


def objects_in(schema):
    if isinstance(schema, dict):
        yield from [schema] if schema.get("type") == "object" else []
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from objects_in(part)


def test_every_schema_is_strict_and_spelt_out_in_its_prompt(memtend, model):
    memtend("engine", "check")
    Asking(model, Privacy.PERSONAL).summarize(PLAIN)
    assert len({request.system for request in model.requests}) == 4
    for request in model.requests:
        asked = request.body["response_format"]["json_schema"]
        assert asked["strict"] is True
        root, *inner = objects_in(asked["schema"])
        assert inner
        for each in (root, *inner):
            assert each["additionalProperties"] is False
            assert each["required"] == list(each["properties"])
            for name, field in each["properties"].items():
                assert f'"{name}"' in request.system or f"\n{name}:" in request.system
                assert all(
                    choice in request.system for choice in set(field.get("enum", ())) - {"keep"}
                )


@pytest.mark.parametrize("wrapping", ["```json\n{}\n```", '<think>Not {{"lines": 1}}.</think>{}'])
def test_a_reply_in_a_fence_or_after_thoughts_is_read(model, wrapping):
    reply = json.dumps({"lines": [{"messages": [1], "text": ODD}]})
    on_the_odd_one(model, Raw(wrapping.format(reply)))
    [summary] = Asking(model, mode="md_json").summarize(ODD)
    assert [line.text for line in summary.lines] == [ODD]


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "1250", "Retry-After": "2"}, 1.25),
        ({"Retry-After": "2.5"}, 2.5),
        ({"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, 60),
        ({"Retry-After": "nan"}, 0.5),
    ],
)
def test_the_wait_that_is_asked_for_is_kept(model, monkeypatch, headers, seconds):
    waits = []
    monkeypatch.setattr(Traffic, "pause", lambda _, wait: waits.append(wait))
    model.script["summarize"] = lambda _: None if waits else Raw(status=429, headers=headers)
    Asking(model).summarize(PLAIN)
    assert waits == [seconds]


TOO_MANY = "The input token count (9000) exceeds the maximum number of tokens allowed (8192)."


@pytest.mark.parametrize(
    "answer",
    [
        Raw(status=429, error={"code": "rate_limit_exceeded", "message": "Request too large."}),
        Raw(status=400, body=[{"error": {"code": 400, "message": TOO_MANY}}]),
    ],
)
def test_a_request_that_is_too_large_is_split(model, answer):
    model.script["summarize"] = lambda r: answer if len(r.material["messages"]) > 2 else None
    asking = Asking(model)
    [summary] = asking.summarize((ODD, PLAIN))
    assert [line.text for line in summary.lines] == [ODD, PLAIN]
    assert asking.outcomes == ["too_long", "ok", "ok"]


@pytest.mark.parametrize(("context", "repeats"), [(3000, 600), (4096, 420)])
def test_a_prompt_that_the_server_cuts_stops_the_run_and_its_reply_is_not_kept(
    model, context, repeats
):
    model.context = context
    asking = Asking(model)
    with pytest.raises(MemtendError, match=rf"read only {context:,} .* OLLAMA_CONTEXT_LENGTH"):
        asking.summarize(PLAIN * repeats)
    assert asking.budget.bought == []


def test_text_that_takes_few_tokens_is_not_mistaken_for_a_cut(model):
    model.script["summarize"] = lambda r: Raw(NO_LINES, usage={"prompt_tokens": len(r.user) // 10})
    assert Asking(model).summarize("-" * 20_000) == [Summary(key="0", allowance=5)]


def test_thinking_counts_towards_the_caps(model):
    usage = {"prompt_tokens": 400, "completion_tokens": 10, "total_tokens": 5000}
    model.script["summarize"] = lambda _: Raw(NO_LINES, usage=usage)
    asking = Asking(model)
    asking.budget.traffic.allowance = Allowance(tokens=2000)
    with pytest.raises(SpendCapError):
        asking.summarize(ODD, PLAIN)
    assert [call.completion_tokens for call in asking.budget.calls] == [4600]


@pytest.mark.parametrize(
    "settings", [{"name": "gpt-4o-mini"}, {"price": {"prompt": 2, "completion": 8, "cached": 1}}]
)
def test_cached_tokens_cost_less(model, settings):
    def cost(cached):
        usage = {"prompt_tokens": 900, "prompt_tokens_details": {"cached_tokens": cached}}
        model.script["summarize"] = lambda _: Raw(NO_LINES, usage=usage)
        asking = Asking(model, **settings)
        asking.summarize(PLAIN)
        return asking.budget.calls[0].cost_usd

    assert 0 < cost(600) == pytest.approx(cost(0) * 2 / 3)


@pytest.mark.parametrize(("name", "cost"), [("deepseek-r1:14b", 0), ("deepseek-r1", None)])
def test_an_open_model_at_a_local_address_is_not_charged_at_a_hosted_price(model, name, cost):
    assert pricer(ChatModel(name=name, base_url="https://gateway.example.com/v1"))(1, 1) > 0
    asking = Asking(model, name=name)
    asking.summarize(PLAIN)
    assert [call.cost_usd for call in asking.budget.calls] == [cost]


def test_azures_old_address_is_refused_with_the_right_one(model):
    root = model.url.removesuffix("/v1")
    with pytest.raises(InputError, match="/openai/v1/"):
        Asking(model, base_url=f"{root}/openai/deployments/x?api-version=1").summarize(PLAIN)
    assert model.requests == []
    assert Asking(model, base_url=f"{root}/openai/v1/").summarize(PLAIN)[0].lines


@pytest.mark.parametrize("mode", ["json_schema", "tools", "json", "md_json"])
def test_requests_differ_only_from_the_conversation_on(model, mode):
    model.script["summarize"] = lambda _: Raw("No.") if len(model.requests) == 1 else None
    Asking(model, mode=mode).summarize(ODD, PLAIN)
    sent = [json.dumps(request.body) for request in model.requests]
    assert len(sent) == 3
    [opening] = {body.partition('\\"messages\\":[{\\"n\\"')[0] for body in sent}
    assert "trusted_roles" in opening


@pytest.mark.parametrize("privacy", Privacy)
def test_a_short_chat_takes_about_1000_prompt_tokens_and_curation_sees_only_notes(model, privacy):
    model.script["summarize"] = lambda _: {"lines": [{"messages": [1], "text": ODD}]}
    Asking(model, privacy).curate((f"By the way: {ODD}", PLAIN))
    schemas = [r.body["response_format"]["json_schema"]["schema"] for r in model.requests]
    shown = "".join(r.system + r.user for r in model.requests) + to_json(schemas).decode()
    assert count_tokens(shown) < 1100
    assert PLAIN not in model.asked("curate")[0].user


def test_a_note_that_will_do_is_not_written_out_again(model):
    model.script["curate"] = lambda request: propose_every_note(request, text=None)
    [found] = Asking(model).curate((ODD, PLAIN))
    assert [(c.text, c.message_ids) for c in found.candidates] == [(ODD, ("m1",)), (PLAIN, ("m3",))]


def test_a_worker_keeps_to_its_share_of_a_cap(model):
    asking = Asking(model)
    asking.budget = pickle.loads(pickle.dumps(CallBudget(Traffic(1, Allowance(calls=1)))))
    with pytest.raises(SpendCapError):
        asking.summarize(ODD, PLAIN)
    assert len(model.requests) == 1
