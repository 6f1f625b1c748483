"""What Prefect is shown of each stage, and what a failed stage costs."""

import pytest

from memtend.engines.local.engine import LocalEngine
from memtend.errors import InputError, TransientError
from memtend.pipeline.judge import candidates
from memtend.store.database import Store
from tests.support.prefect import CHATS, eventually
from tests.support.product import chat

RULES = [
    chat("c1", "We never deploy on Fridays, because nobody is on call.", subject="ann"),
    chat("c2", "Never park the zeppelin outside, because it rusts.", subject="bob"),
]


def task_runs(api, product):
    def ended():
        found = api.of_run("task_runs", api.runs(product.home)[-1])
        return any(run["name"].startswith("publish:") for run in found) and found

    return {run["id"]: run for run in eventually(ended)}


def fail_judge_once(monkeypatch, error):
    judge, errors = candidates.judge, [error]

    def fragile(*arguments):
        if errors:
            raise errors.pop()
        return judge(*arguments)

    monkeypatch.setattr(candidates, "judge", fragile)


@pytest.fixture
def summarized(monkeypatch):
    summarize, ids = LocalEngine.summarize, []

    def spy(engine, transcripts, budget):
        ids.extend(transcript.conversation.id for transcript in transcripts)
        return summarize(engine, transcripts, budget)

    monkeypatch.setattr(LocalEngine, "summarize", spy)
    return ids


def test_each_task_names_its_batch_its_counts_and_what_it_depends_on(pipeline, model, api):
    pipeline.configure("[intake]\nbatch_size = 3")
    pipeline.run(CHATS)
    runs = task_runs(api, pipeline)
    upstream = {
        run["name"]: {runs[i["id"]]["name"] for each in run["task_inputs"].values() for i in each}
        for run in runs.values()
    }

    chain = ["publish: 1 rebuilt"]
    while upstream[chain[0]]:
        [before] = upstream[chain[0]]
        chain.insert(0, before)
    assert [name.partition(":")[0] for name in chain] == [
        "extract",
        "claim",
        *(f"{stage} 2" for stage in ("check-batch", "summarize", "curate", "judge", "check")),
        "apply 2",
        "forget",
        "publish",
    ]
    assert {"extract: 4 read", "summarize 1: 3 summaries, 3 lines", "apply 2: 1 change"} <= set(
        upstream
    )


def test_a_stage_is_retried_without_the_stages_before_it(pipeline, monkeypatch, summarized):
    fail_judge_once(monkeypatch, TransientError("Not now."))
    assert pipeline.run(RULES).json["operations"] == {"create": 2}
    assert summarized == ["c1", "c2"]


def test_the_next_run_resumes_at_the_stage_that_failed(pipeline, monkeypatch, summarized, api):
    fail_judge_once(monkeypatch, InputError("Not today."))
    pipeline.run(RULES, expect=3)
    grown = chat("c2", RULES[1]["messages"][0]["content"], "Thanks.", subject="bob")
    assert pipeline.run([grown]).json["operations"] == {"create": 2}

    assert summarized == ["c1", "c2", "c2"], "only the conversation that changed is read again"
    names = [run["name"] for run in task_runs(api, pipeline).values()]
    assert "curate 1: 2 candidates, 1 resumed" in names
    with Store(pipeline.home).read() as tx:
        assert tx.rows("SELECT key FROM store.drafts UNION SELECT body FROM store.batches") == []


def test_erasure_reaches_what_a_failed_run_left_between_stages(pipeline, monkeypatch):
    fail_judge_once(monkeypatch, InputError("Not today."))
    pipeline.run(RULES, expect=3)
    with Store(pipeline.home).read() as tx:
        assert tx.value("SELECT count(*) FROM store.drafts WHERE body LIKE '%zeppelin%'") == 2
    assert pipeline.files_holding("zeppelin")

    pipeline("erase", "--subject", "bob", "--yes")
    assert pipeline.files_holding("zeppelin") == []
    assert pipeline("run", "--corpus", "team", "--json").json["operations"] == {"create": 1}
