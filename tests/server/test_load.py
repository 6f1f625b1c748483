"""The server among many requests, bad ones, and several processes."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event

import httpx2
import psutil
import pytest

from memtend import Client
from memtend.errors import RateLimitError
from tests.support.product import chat
from tests.support.serving import served, token_for

ADA = {"corpus": "people", "subject": "ada"}


def test_concurrent_recalls_succeed_while_a_run_publishes(pipeline, stock, stocked):
    ended = Event()

    def recall_until_the_end(client):
        while not ended.wait(timeout=0.5):
            assert "Tuesdays" in client.recall("releases", corpus="team").text
        return client.recall("releases", corpus="team").text

    with served(stocked.home) as url, ThreadPoolExecutor(8) as pool:
        client = Client(url=url, token=stock.secrets["elsewhere"])
        readers = [pool.submit(recall_until_the_end, client) for _ in range(8)]
        try:
            pipeline.run([chat("c1", "Always drain the queue before you run a migration.")])
        finally:
            ended.set()
        assert all("drain the queue" in reader.result() for reader in readers)


def test_past_the_queue_a_write_gets_503_and_reading_goes_on(visit, stocked):
    stocked.configure("[server]\nwaiting_writes = 2")
    app = visit(token_for(stocked.home, "app", "write", "people", subject="ada"))
    with ThreadPoolExecutor(3) as pool:
        with stocked.home.lock("store"):
            writes = [pool.submit(app.call, "memories", {"text": f"Owns {n} hens."}) for n in "234"]
            refused = next(as_completed(writes)).result()
            assert "green tea" in app.call("recall", {"query": "tea"}).text
            assert "green tea" in app.call("prefix", {"chat_id": "new"}).text
        assert sorted(write.result().status_code for write in writes) == [200, 200, 503]
    assert refused.headers["retry-after"] == "1"
    assert app.call("recall", {"query": "hens"}).json()["text"].count("hens") == 2


def test_one_subject_does_not_use_up_a_services_requests(stock, stocked):
    stocked.configure("server.subject_requests_per_minute = 2\nserver.requests_per_minute = 4")
    with served(stocked.home) as url, Client(url=url, token=stock.secrets["service"]) as client:
        for _ in range(2):
            client.recall("tea", **ADA)
        for _ in range(3):
            with pytest.raises(RateLimitError, match="subject_requests_per_minute"):
                client.recall("tea", **ADA)
        assert "bees" in client.recall("bees", corpus="people", subject="bob").text


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("conversations", {"conversations": [1] * 50_000}),
        ("conversations", {"conversations": [{"messages": [1] * 50_000}]}),
        ("recall", {"query": "tea"} | dict.fromkeys(map(str, range(50_000)))),
        ("recall", {"query": "tea", "exclude": [1] * 50_000}),
    ],
)
def test_a_bad_body_is_refused_at_its_first_fault(visit, route, body):
    answer = visit("service").call(route, body)
    assert answer.status_code in (400, 422)
    assert ";" not in answer.json()["detail"]


def test_several_workers_see_each_others_writes_and_count_together(stocked):
    secret = token_for(stocked.home, "app", "write", "people")
    monitor = {"Authorization": f"Bearer {token_for(stocked.home, 'm', 'monitor', 'people')}"}
    options = ["--workers", "2", "--port", "0", "--home", str(stocked.home.root)]
    command = [sys.executable, "-m", "memtend", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]

            def write_and_read(n):
                with Client(url=url, token=secret) as one, Client(url=url, token=secret) as other:
                    made = one.remember(f"Ada owns {n} hens.", **ADA)
                    return made.text in other.recall("hens", **ADA).text

            with ThreadPoolExecutor(4) as pool:
                assert all(pool.map(write_and_read, range(12)))
            counts = httpx2.get(f"{url}metrics", headers=monitor, timeout=60).text
            assert 'requests_total{method="POST",route="remember",status="200"} 12.0' in counts
            workers = psutil.Process(server.pid).children()
            assert sum("spawn_main" in " ".join(each.cmdline()) for each in workers) == 2
        finally:
            server.terminate()
