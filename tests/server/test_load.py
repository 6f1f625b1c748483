from concurrent.futures import ThreadPoolExecutor
from threading import Event

from benchmarks.http_load import recall_while
from memtend.server.serving import running_in_background
from tests.support.product import chat

CLIENTS, RECALLS_EACH = 16, 10


def test_concurrent_recalls_succeed_while_a_run_publishes(pipeline, stock, stocked):
    stocked.configure("[server]\nport = 0")
    ended = Event()

    def going(made):
        # Spread over the run, so that some are made before its publish and some after.
        ended.wait(timeout=None if made == RECALLS_EACH - 1 else 0.5 * bool(made))
        return made < RECALLS_EACH

    with running_in_background(stocked.home) as link, ThreadPoolExecutor(CLIENTS) as pool:
        url, secret = link.partition("/sign-in")[0], stock.secrets["elsewhere"]
        clients = [pool.submit(recall_while, url, secret, going) for _ in range(CLIENTS)]
        try:
            run = pipeline.run([chat("c1", "Always drain the queue before you run a migration.")])
        finally:
            ended.set()
        outcomes = [outcome for client in clients for outcome, _ in client.result()]
    assert run.json["operations"] == {"create": 1}
    assert outcomes == ["ok"] * CLIENTS * RECALLS_EACH
