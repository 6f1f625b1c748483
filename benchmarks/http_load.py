"""Servers in processes of their own, and clients that keep them busy, on loopback."""

import http.client
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from fastapi import FastAPI

from benchmarks import jobs
from benchmarks.stopwatch import environment, peak_mib
from benchmarks.workload import Record
from memtend.deployments.connection import free_port
from memtend.home import Home
from memtend.models.embedding import embed
from memtend.schemas.memory import new_id
from memtend.schemas.server import TokenRole
from memtend.store.database import Store
from memtend.store.tables import tokens

_SECONDS_TO_START = 120


@dataclass(frozen=True)
class Clients:
    """Each sends its next request as soon as it has an answer."""

    how_many: int
    route: str
    body: Callable[[int], Record]


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    secret: str

    def under(self, seconds: float, *groups: Clients) -> list[list[float]]:
        """For each group, how long each request took that was answered in time."""
        end = time.perf_counter() + seconds
        with ThreadPoolExecutor(sum(group.how_many for group in groups)) as pool:
            running = [
                [pool.submit(self._ask_until, end, group, numbers) for _ in range(group.how_many)]
                for group in groups
                for numbers in [count(time.time_ns() // 1000)]
            ]
            return [[each for client in group for each in client.result()] for group in running]

    @property
    def peak_mib(self) -> float:
        return peak_mib(self.pid)

    def _ask_until(self, end: float, group: Clients, numbers: Iterator[int]) -> list[float]:
        headers = {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"}
        path, seconds = f"/v1/corpora/{jobs.CORPUS}/{group.route}", []
        # The lightest client there is, since it shares the machine with the server.
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            while (began := time.perf_counter()) < end:
                connection.request("POST", path, json.dumps(group.body(next(numbers))), headers)
                answer = connection.getresponse()
                said = answer.read()
                if answer.status >= http.client.MULTIPLE_CHOICES:
                    raise RuntimeError(f"{group.route} answered {answer.status}: {said!r}")
                if time.perf_counter() <= end:
                    seconds.append(time.perf_counter() - began)
        return seconds


@contextmanager
def memtend_server(home: Path) -> Iterator[Server]:
    with Store(Home(home)).write(published=False) as tx:
        secret = tokens.create(tx, f"load-{new_id()}", TokenRole.WRITE, [jobs.CORPUS])
    with _started(["memtend", "serve", "--home", str(home)], secret) as server:
        yield server


@contextmanager
def bare_server() -> Iterator[Server]:
    command = ["uvicorn", "--factory", f"{__name__}:bare_app", "--no-access-log"]
    with _started(command, secret="") as server:
        yield server


def bare_app() -> FastAPI:
    """The least that a recall over HTTP could cost."""
    app, model = FastAPI(), jobs.embedding_model()

    @app.post(f"/v1/corpora/{jobs.CORPUS}/recall")
    def recall(asked: Record) -> int:
        return len(embed([asked["query"]], model))

    return app


@contextmanager
def _started(command: list[str], secret: str) -> Iterator[Server]:
    port, deadline = free_port(), time.monotonic() + _SECONDS_TO_START
    arguments = [sys.executable, "-m", *command, "--port", str(port)]
    with subprocess.Popen(arguments, env=environment({}), stderr=subprocess.DEVNULL) as process:
        try:
            while not _answers(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start.")
                time.sleep(0.2)
            yield Server(port, process.pid, secret)
        finally:
            process.terminate()


def _answers(port: int) -> bool:
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        try:
            connection.request("GET", "/v1/health")
            return bool(connection.getresponse())
        except ConnectionError:
            return False
