"""The work that must cost the same in a small home and a large one. Each job is called `apart`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

from benchmarks import jobs, workload
from benchmarks.jobs import CORPUS
from benchmarks.large_home import subject
from benchmarks.stopwatch import Timing, timed
from memtend import Client
from memtend.publish import analysts

_TIMES = 21


def client_calls(home: Path) -> dict[str, float]:
    """The median seconds of each."""
    questions, texts = workload.questions(_TIMES + 1), workload.memories(_TIMES + 1, seed=2)

    def recall(client: Client, n: int) -> None:
        if not client.recall(questions[n], corpus=CORPUS, subject=subject(n)).memories:
            raise RuntimeError("Nothing was recalled.")

    def add(n: int) -> None:
        made = client.remember(texts[n], corpus=CORPUS, subject=subject(n))
        if made.text not in client.recall(texts[n], corpus=CORPUS, subject=subject(n)).text:
            raise RuntimeError("What was remembered is not recalled.")

    with Client(home) as client:
        cold = _median_seconds(lambda n: recall(Client(home), n))
        _median_seconds(lambda n: recall(client, n))
        warm = _median_seconds(lambda n: recall(client, n))
        added = _median_seconds(add)
        for n in range(len(texts)):
            [made] = client.memories(corpus=CORPUS, subject=subject(n), limit=1).memories
            client.delete(made.id, corpus=CORPUS, subject=subject(n))
    return {"recall, cold": cold, "recall, warm": warm, "add until recalled": added}


def flows(home: Path, chats: list[Path]) -> tuple[dict[str, float], float]:
    """The median seconds of each, and the peak in MiB. The first run only warms up."""
    from memtend.flows.forget import forget_corpus

    runs, forgets, copies = [], [], list[float]()
    with _timing_the_analysts_copy(copies):
        for file in chats:
            timing = jobs.curate(home, file)
            runs.append(timing.seconds - copies[-1])
        for _ in chats:
            with jobs.in_a_flow_session(home) as watch:
                if forget_corpus(home, CORPUS).operations:
                    raise RuntimeError("Something was due.")
            forgets.append(watch.timing.seconds - copies[-1])
    seconds = {"run of 20 conversations": runs, "forget with nothing due": forgets}
    seconds["the analysts' copy"] = copies
    return {what: median(each[1:]) for what, each in seconds.items()}, watch.timing.peak_mib


def erase(home: Path) -> Timing:
    with Client(home) as client, timed() as watch:
        if not client.erase(subject=subject(0)).removed["memories"]:
            raise RuntimeError("Nothing was erased.")
    return watch.timing


@contextmanager
def _timing_the_analysts_copy(seconds: list[float]) -> Iterator[None]:
    refresh = analysts.refresh

    def timed_refresh(home: object) -> bool:
        with timed() as watch:
            was_behind = refresh(home)
        seconds.append(watch.timing.seconds)
        return was_behind

    with patch.object(analysts, "refresh", timed_refresh):
        yield


def _median_seconds(work: Callable[[int], None]) -> float:
    work(_TIMES)
    seconds = []
    for n in range(_TIMES):
        started = time.perf_counter()
        work(n)
        seconds.append(time.perf_counter() - started)
    return median(seconds)
