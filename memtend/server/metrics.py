"""What Prometheus is told. No label holds a text, a subject or a token's name."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from memtend.errors import BusyError
from memtend.home import Home
from memtend.store.database import Store
from memtend.store.queries.status import workloads

# Names the folder in which several workers keep their counts.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_WAIT_SECONDS = 2
_OF_A_CORPUS = {
    "backlog_conversations": (GaugeMetricFamily, "Conversations that are due and not curated."),
    "backlog_age_seconds": (GaugeMetricFamily, "For how long the oldest of them has been due."),
    "open_reviews": (GaugeMetricFamily, "Questions that wait for a person."),
    "model_calls": (CounterMetricFamily, "Requests to a chat model."),
    "model_tokens": (CounterMetricFamily, "Their prompt and completion tokens."),
    "model_cost_usd": (CounterMetricFamily, "Their cost, where the price is known."),
}


class Metrics:
    def __init__(self, home: Home) -> None:
        self._home, self._registry = home, CollectorRegistry()
        own = None if SHARED_FOLDER in os.environ else self._registry
        self._requests = Counter(
            "memtend_requests", "Requests.", ("method", "route", "status"), registry=own
        )
        self._seconds = Histogram(
            "memtend_request_seconds", "Time to answer.", ("method", "route"), registry=own
        )
        if not own:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]

    def count(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)

    def exposition(self, reaches: Callable[[str], bool]) -> bytes:
        return generate_latest(self._registry) + generate_latest(_Corpora(self._home, reaches))


class _Corpora(Collector):
    def __init__(self, home: Home, reaches: Callable[[str], bool]) -> None:
        self._home, self._reaches = home, reaches

    def collect(self) -> Iterator[Metric]:
        found = None
        with suppress(BusyError), Store(self._home, wait=_WAIT_SECONDS).read() as tx:
            found = [each for each in workloads(tx) if self._reaches(each.corpus)]
        about = "1 if the store was held for too long to give the corpora's figures."
        yield GaugeMetricFamily("memtend_store_busy", about, value=found is None)
        for name, (kind, about) in _OF_A_CORPUS.items():
            family = kind(f"memtend_{name}", about, labels=["corpus"])
            for each in found or ():
                family.add_metric([each.corpus], getattr(each, name))
            yield family
