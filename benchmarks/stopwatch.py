"""Timing work in a process of its own, after start-up, so that no run warms or swells another."""

import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
Result = TypeVar("Result")


@dataclass
class Timing:
    seconds: float = 0
    cpu_seconds: float = 0
    peak_mib: float = 0
    stages: dict[str, float] = field(default_factory=dict)


class Stopwatch:
    def __init__(self) -> None:
        self.timing = Timing()
        self._stage, self._since = "outside the stages", time.perf_counter()

    def enter(self, stage: str) -> None:
        """From now until the next stage, time counts towards this one."""
        now, stages = time.perf_counter(), self.timing.stages
        stages[self._stage] = stages.get(self._stage, 0) + now - self._since
        self._stage, self._since = stage, now


@contextmanager
def timed() -> Iterator[Stopwatch]:
    watch, started, cpu = Stopwatch(), time.perf_counter(), time.process_time()
    yield watch
    watch.enter("")
    watch.timing.seconds = time.perf_counter() - started
    watch.timing.cpu_seconds = time.process_time() - cpu
    watch.timing.peak_mib = peak_mib()


def peak_mib(process: int | str = "self") -> float:
    """Not from `getrusage`, whose figure a child inherits from its parent."""
    status = Path(f"/proc/{process}/status").read_text(encoding="utf-8")
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


def apart(
    env: Mapping[str, str], work: Callable[P, Result], *args: P.args, **kwargs: P.kwargs
) -> Result:
    """Call `work` in a new interpreter. Of memtend's own variables it gets only those in `env`."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn, _take_on, (environment(env),)) as pool:
        return pool.submit(work, *args, **kwargs).result()


def environment(added: Mapping[str, str]) -> dict[str, str]:
    """A speed benchmark must not reach a model or a Prefect server that the shell has named."""
    ours = ("MEMTEND_", "OPENAI_", "OPENROUTER_", "PREFECT_API_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return {**kept, **added}


def _take_on(env: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(env)
