"""Drafting through the provider's Batch API. Most runs here call the stages without Prefect."""

from collections import Counter
from datetime import timedelta

import pytest
from pydantic import SecretStr

from memtend import Client
from memtend.actions import erase
from memtend.cli.opening import ensure_corpus
from memtend.engines.llm import batch_api
from memtend.errors import MemtendError
from memtend.flows.sweep import sweep
from memtend.pipeline.apply import apply
from memtend.pipeline.claim import claim
from memtend.pipeline.collect import collect
from memtend.pipeline.curate import curate
from memtend.pipeline.extract.reading import Selection, extract
from memtend.pipeline.judge.candidates import judge
from memtend.pipeline.runs import lifecycle
from memtend.pipeline.runs.run import Resources
from memtend.pipeline.summarize import summarize
from memtend.schemas.erasure import Target
from memtend.schemas.run import Pass
from memtend.store.database import Store
from tests.support.batch_api import ScriptedBatches
from tests.support.endpoint import Raw
from tests.support.prefect import CHATS, FACTS, Curating
from tests.support.product import chat

SETTINGS = "[model]\nbatch = true\nmax_attempts = 2\n[model.price]\nprompt = 2\ncompletion = 10\n"


@pytest.fixture
def provider(memtend, model):
    memtend.configure(SETTINGS)
    ensure_corpus(memtend.home, "team", None)
    return ScriptedBatches(model)


def run(product, chats=(), *, stages=(summarize, curate, judge, apply)):
    lent = Resources(api_key=SecretStr("test-key"), in_flow=True)
    options = {"approved": True, "dry": False, "prefect_run_id": None}
    with lifecycle.running(
        product.home, "team", Pass.CURATE, resources=lambda *_: lent, **options
    ) as pass_:
        if chats:
            extract(pass_, Selection([str(product.file(chats))], pass_.policy.read))
        collect(pass_)
        with lifecycle.until_spend_cap(pass_):
            while batch := claim(pass_, None):
                for stage in stages:
                    stage(pass_, batch)
    return pass_.report.summary


def stored(product, query):
    with Store(product.home).read() as tx:
        return tx.column(query)


def texts(product):
    return stored(product, "SELECT text FROM store.memories ORDER BY ALL")


def see_it_through(product, provider):
    for _ in range(4):
        provider.finish()
        if not run(product).at_provider:
            break
    assert provider.files == {}
    assert stored(product, "SELECT id FROM store.provider_batches") == []


def assert_each_was_paid_for_once(product, provider, facts):
    assert texts(product) == sorted(facts)
    paid = Counter((r.stage, fact) for r in provider.answered for fact in facts if fact in r.user)
    assert paid == {(stage, fact): 1 for stage in ("summarize", "curate") for fact in facts}
    billed = "SELECT 1 FROM store.model_calls WHERE stage <> 'judge' AND prompt_tokens > 0"
    assert len(stored(product, billed)) == len(provider.answered)


def test_a_run_submits_and_frees_its_slot_and_the_sweep_has_it_collected(
    pipeline, provider, model, api, deployed
):
    submitted = pipeline("run", pipeline.file(CHATS), "--corpus", "team")
    assert "4 conversations there" in submitted.out
    assert (model.requests, api.slot(pipeline.home)["active_slots"]) == ([], 0)
    assert pipeline.column("SELECT outcome FROM model_calls") == ["submitted"] * 4
    swept = sweep(pipeline.home.root, deployed.name)["team"]
    assert "Started curate (batches at the provider: 1)." in swept

    for waiting in (4, 0):
        provider.finish()
        assert pipeline("run", "--corpus", "team", "--json").json["at_provider"] == waiting
    assert_each_was_paid_for_once(pipeline, provider, FACTS)
    assert provider.files == {}
    sources = "SELECT text FROM memories JOIN memory_sources ON id = memory_id"
    assert pipeline.column(f"{sources} ORDER BY conversation_id") == FACTS
    for call in pipeline.sql("FROM model_calls WHERE stage <> 'judge'"):
        full = (2 * call["prompt_tokens"] + 10 * call["completion_tokens"]) / 1e6
        assert (call["outcome"], call["cost_usd"]) == ("ok", pytest.approx(full / 2))


def test_only_what_an_expired_batch_did_not_answer_is_sent_again(memtend, provider):
    run(memtend, CHATS[:2])
    assert (run(memtend, CHATS[:2]).at_provider, len(provider.batches)) == (2, 1)
    provider.finish("expired", only=lambda request: FACTS[0] in request.user)
    run(memtend)
    provider.finish()
    assert (run(memtend).at_provider, texts(memtend)) == (1, FACTS[:1])
    see_it_through(memtend, provider)
    assert_each_was_paid_for_once(memtend, provider, FACTS[:2])


def test_each_failed_line_meets_its_own_fate(memtend, provider, model):
    answers = {
        FACTS[0]: Raw(None, refusal="No."),
        FACTS[1]: Raw("Certainly!"),
        FACTS[2]: Raw(status=503),
        FACTS[3]: Raw("{", finish_reason="length"),
    }
    model.script["summarize"] = lambda r: answers.pop(r.material["messages"][0]["text"], None)
    run(memtend, CHATS)
    see_it_through(memtend, provider)
    assert texts(memtend) == sorted(FACTS[1:])
    assert stored(memtend, "SELECT id FROM store.conversations WHERE status = 'failed'") == [
        "chat-0"
    ]
    direct = [r for r in model.asked("summarize") if r.headers]
    assert [FACTS[1] in request.user for request in direct] == [True]
    assert sum(FACTS[0] in request.user for request in model.requests) == 1


def test_a_batch_that_fails_whole_costs_nothing_and_blames_no_conversation(
    memtend, provider, model
):
    run(memtend, CHATS[:1])
    provider.fail("token_limit_exceeded")
    assert "no room" in run(memtend).findings[0]
    provider.fail("model_not_found")
    with pytest.raises(MemtendError, match="model_not_found"):
        run(memtend)

    run(memtend)
    model.script["summarize"] = lambda _: Raw(status=429, error={"code": "insufficient_quota"})
    provider.finish()
    with pytest.raises(MemtendError, match="no credit"):
        run(memtend)
    assert stored(memtend, "SELECT DISTINCT cost_usd FROM store.model_calls") == [0]
    assert stored(memtend, "SELECT status FROM store.conversations") == ["waiting"]
    assert provider.files == {}


@pytest.mark.parametrize(
    ("route", "is_done"), [("files", True), ("batches", False), ("batches", True)]
)
def test_a_kill_on_either_side_of_submitting(pipeline, provider, route, is_done):
    def kill(usual):
        answer = usual() if is_done else (500, {})
        victim.process.kill()
        return answer

    provider.script["POST", route] = kill
    victim = Curating(pipeline, pipeline.file(CHATS[:1]))
    assert victim.finish() < 0
    provider.script.clear()
    see_it_through(pipeline, provider)
    assert_each_was_paid_for_once(pipeline, provider, FACTS[:1])
    assert len(provider.batches) == 2


def test_a_batch_whose_creation_seemed_to_fail_is_found_and_undeleted_files_are_tried_again(
    memtend, provider
):
    provider.script["POST", "batches"] = lambda usual: usual() and (504, {})
    with pytest.raises(MemtendError, match="HTTP 504"):
        run(memtend, CHATS[:1])
    provider.script = {("DELETE", "files"): lambda _: (401, {})}
    provider.finish()
    assert "not deleted yet" in run(memtend).findings[0]
    provider.script.clear()
    see_it_through(memtend, provider)
    assert_each_was_paid_for_once(memtend, provider, FACTS[:1])


def erased(product, target, name, corpus=None):
    erase.carry_out(product.home, erase.request(product.home, target, name, corpus, "test"))


def test_an_erasure_in_between_cancels_the_batch_and_keeps_only_the_others(memtend, provider):
    run(memtend, CHATS[:3])
    erased(memtend, Target.SUBJECT, "person-0")
    run(memtend)
    assert [batch["status"] for batch in provider.open] == ["cancelling"]
    provider.finish("cancelled", only=lambda request: FACTS[2] not in request.user)
    see_it_through(memtend, provider)
    assert_each_was_paid_for_once(memtend, provider, FACTS[1:3])
    kept = " ".join(stored(memtend, "SELECT body FROM store.replies"))
    assert (FACTS[0] in kept, FACTS[1] in kept) == (False, True)


def test_the_sweep_deletes_the_files_of_an_erased_corpus(pipeline, provider):
    run(pipeline, CHATS[:1])
    erased(pipeline, Target.CORPUS, "team", "team")
    sweep(pipeline.home.root, "unused")
    assert [batch["status"] for batch in provider.open] == ["cancelling"]
    provider.finish("cancelled")
    sweep(pipeline.home.root, "unused")
    assert (provider.files, stored(pipeline, "FROM store.provider_batches")) == ({}, [])


def test_a_chat_that_grows_meanwhile_is_not_paid_for_again(memtend, provider):
    run(memtend, [chat("c1", FACTS[0])])
    run(memtend, [chat("c1", *FACTS[:2])])
    see_it_through(memtend, provider)
    assert_each_was_paid_for_once(memtend, provider, FACTS[:2])


def test_what_a_person_said_later_waits_for_what_they_said_before(memtend, provider):
    earlier = chat("c1", FACTS[0], subject="ann")
    run(memtend, [earlier, chat("c2", FACTS[1], subject="ann", at="2026-03-03T09:00:00Z")])
    provider.finish("expired", only=lambda request: FACTS[1] in request.user)
    run(memtend)
    provider.finish()
    run(memtend)
    assert texts(memtend) == []
    see_it_through(memtend, provider)
    assert_each_was_paid_for_once(memtend, provider, FACTS[:2])


def test_a_batch_that_is_not_found_is_waited_for_before_it_is_sent_again(memtend, provider):
    run(memtend, CHATS[:1])
    provider.batches.clear()
    assert ("Restore the address" in run(memtend).findings[0], provider.batches) == (True, {})
    with Store(memtend.home).write() as tx:
        then = tx.now - timedelta(days=8)
        tx.execute("UPDATE store.provider_batches SET submitted_at = $then", then=then)
    assert "sent again" in run(memtend).findings[0]
    assert len(provider.open) == 1


def test_caps_count_what_is_submitted_and_not_yet_answered(memtend, provider):
    memtend.configure(f"{SETTINGS}[spend.day]\ntokens = 800")
    for _ in range(2):
        assert run(memtend, CHATS).status == "stopped"
    assert [len(provider.lines(batch)) for batch in provider.open] == [2]


def test_an_estimate_counts_the_discount(memtend, provider):
    batched = memtend.run(CHATS, "--estimate").json["cost_usd"]
    memtend.configure(SETTINGS.replace("true", "false"))
    assert 0.5 < batched / memtend.run(CHATS, "--estimate").json["cost_usd"] < 0.7


def test_requests_beyond_one_files_limit_go_in_several(memtend, provider, monkeypatch):
    monkeypatch.setattr(batch_api, "_MOST_REQUESTS", 3)
    run(memtend, CHATS)
    assert [len(provider.lines(batch)) for batch in provider.open] == [3, 1]


def test_an_endpoint_without_a_batch_api_says_so(memtend, provider, model):
    model.batch_api = None
    with pytest.raises(MemtendError, match=r"model\.batch = false"):
        run(memtend, CHATS[:1])
    assert stored(memtend, "FROM store.model_calls") == []


def test_a_stage_that_is_retried_submits_nothing_again(memtend, provider):
    run(memtend, CHATS[:1], stages=(summarize, summarize, curate, judge, apply))
    see_it_through(memtend, provider)
    assert_each_was_paid_for_once(memtend, provider, FACTS[:1])


def test_learning_now_neither_submits_a_batch_nor_waits_for_one(memtend, provider):
    run(memtend, CHATS[:1])
    with Client(memtend.home.root) as client:
        learnt = client.submit(CHATS[:2], corpus="team", learn_now=True)
    assert sorted(memory.text for memory in learnt.added) == sorted(FACTS[:2])
    see_it_through(memtend, provider)
    assert (texts(memtend), len(provider.batches)) == (sorted(FACTS[:2]), 1)
