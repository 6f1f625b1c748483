"""An application's writes, beside the least that they could cost."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks import jobs, large_home, workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.http_load import Clients, memtend_server
from benchmarks.stopwatch import apart
from memtend import Client
from memtend.home import Home
from memtend.models.embedding import embed
from memtend.schemas.memory import new_id
from memtend.store.database import Store
from memtend.store.tables import memories, vectors

_WRITES, _WRITERS = 100, 48
_SECONDS, _SECONDS_TO_WARM = 15, 5


def remember(bench: Bench) -> Iterator[Figure]:
    """`remember` until recalled, beside its floor, and writes a second through the server."""
    home, size = bench.folder(), bench.scaled(10_000)
    apart({}, large_home.fill, home, size)
    ours, floor = apart({}, remember_and_recall, home)
    yield Figure("remember until recalled, median", ours * 1000, "ms")
    yield Figure("one embedding and one DuckDB transaction", floor * 1000, "ms")
    yield Figure("remember over its floor", ours / floor, "x", at_most=2)

    texts, subjects = workload.memories(20_000, seed=4), size // large_home.MEMORIES_A_SUBJECT
    writers = Clients(
        _WRITERS,
        "memories",
        lambda n: {"subject": large_home.subject(n % subjects), "text": texts[n % len(texts)]},
    )
    with memtend_server(home) as server:
        server.under(_SECONDS_TO_WARM, writers)
        [written] = server.under(_SECONDS, writers)
    yield Figure(f"{_WRITERS} clients over HTTP", len(written) / _SECONDS, "/s", at_least=200)
    yield Figure("median time of one", median(written) * 1000, "ms")


def remember_and_recall(home: Path) -> tuple[float, float]:
    """The floor stores a memory's row and its vector, with no redaction, audit or index."""
    texts, model = workload.memories(2 * _WRITES, seed=5), jobs.embedding_model()
    store, ours, floor = Store(Home(home)), [], []
    with Client(home) as client:
        for n in range(_WRITES):
            whose = {"corpus": jobs.CORPUS, "subject": large_home.subject(n)}
            started = time.perf_counter()
            made = client.remember(texts[n], **whose)
            # All of a subject's memories fit the budget, so this needs no query.
            if made.text not in client.recall("", **whose).text:
                raise RuntimeError("What was remembered is not recalled.")
            ours.append(time.perf_counter() - started)

            with store.read() as tx:
                other = memories.get(tx, made.id).but(id=new_id(), text=texts[-n - 1])
            started = time.perf_counter()
            [vector] = embed([other.text], model)
            with store.write(published=False) as tx:
                memories.replace(tx, {}, {other.id: other}, {other.id: 0})
                vectors.add(tx, jobs.CORPUS, model, {other.id: vector})
            floor.append(time.perf_counter() - started)
    return median(ours), median(floor)
