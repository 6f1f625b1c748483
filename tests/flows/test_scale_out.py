import os

import psutil
import pytest

from tests.support.prefect import CHATS, FACTS, all_gone, eventually, refuse_files_in
from tests.support.product import Product, chat

distributed = pytest.importorskip("distributed")

MEMORIES = "SELECT text, kind, scope, priority, status, evidence FROM memories ORDER BY ALL"
RULES = [
    chat("one", "We never deploy the billing service on Fridays because the bank batch runs."),
    chat("two", "Always run the migrations before restarting the search indexer."),
    chat("three", "The staging credentials are kept in the vault under platform/staging."),
    chat("four", "We decided to use Postgres for the ledger because we need transactions."),
]


def dask_tasks(api, product):
    run = api.runs(product.home)[-1]
    return [task for task in api.of_run("task_runs", run) if task["name"].startswith("on-dask")]


def test_two_local_worker_processes_give_the_same_result_as_none(pipeline, api, tmp_path):
    (tmp_path / "plain").mkdir()
    plain = Product(tmp_path / "plain")
    plain.run(RULES)
    before = set(psutil.Process().children())

    pipeline.configure("[scale_out]\ndask = 2")
    pipeline.run(RULES)
    assert len(plain.texts()) > 1
    assert pipeline.sql(MEMORIES) == plain.sql(MEMORIES)
    # Two shares each of summarize, curate and embed.
    eventually(lambda: len(dask_tasks(api, pipeline)) == 6)
    started = set(psutil.Process().children()) - before
    eventually(lambda: all_gone(p for p in started if "spawn_main" in " ".join(p.cmdline())))


def test_a_cluster_named_by_address_does_the_model_calls_without_the_home(pipeline, model, api):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as cluster:
        with distributed.Client(cluster, set_as_default=False) as client:
            assert os.getpid() not in client.run(refuse_files_in, str(pipeline.home.root)).values()
        pipeline.configure(
            f'[scale_out]\ndask = "{cluster.scheduler_address}"\n'
            "[model]\nrequests_per_minute = 6000"
        )
        summary = pipeline.run(CHATS).json
    assert pipeline.texts() == sorted(FACTS)
    assert summary["spent"]["calls"] == len(model.requests)
    eventually(lambda: dask_tasks(api, pipeline))
