"""What a small run costs from the shell, beside a Prefect flow that does nothing; and a hook."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from statistics import median

from benchmarks import jobs, workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.stopwatch import environment

_CONVERSATIONS = 20
_ROUNDS = 3
_HOOKS = 7
# For the process that a `Stop` leaves behind to end.
_BACKGROUND_SECONDS = 3
_TRIVIAL_FLOW = """
from prefect import flow, task

@task
def step(): ...

@flow
def trivial(): step()

trivial()
"""


def startup(bench: Bench) -> Iterator[Figure]:
    """A run on 20 conversations, and one with nothing new, beside a trivial Prefect flow."""
    temporary = {
        "PREFECT_HOME": str(bench.folder()),
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        "PREFECT_SERVER_ALLOW_EPHEMERAL_MODE": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
    }
    yield from _rounds(bench, "running server", bench.server)
    yield from _rounds(bench, "no server", temporary)


def hook(bench: Bench) -> Iterator[Figure]:
    """`memtend hook` from its start to its exit, with 10,000 memories."""
    home = bench.copy(bench.stock(bench.scaled(10_000)))
    command = ("-P", "-m", "memtend", "hook", "--corpus", jobs.CORPUS, "--home", home)
    for name in ("SessionStart", "UserPromptSubmit", "Stop"):
        events = (
            {"hook_event_name": name, "session_id": f"{name}-{number}", "prompt": prompt}
            for number, prompt in enumerate(workload.memories(_HOOKS))
        )
        seconds, before = [], _childrens_cpu()
        for event in events:
            seconds.append(_seconds({}, *command, given=json.dumps(event)))
            time.sleep(_BACKGROUND_SECONDS if name == "Stop" else 0)
        yield Figure(f"{name}, median", median(seconds), "s", at_most=1)
        yield Figure(f"{name}, mean processor time", (_childrens_cpu() - before) / _HOOKS, "s")


def _childrens_cpu() -> float:
    return os.times().children_user + os.times().children_system


def _rounds(bench: Bench, where: str, env: Mapping[str, str]) -> Iterator[Figure]:
    home, script = bench.folder(), bench.folder() / "trivial.py"
    script.write_text(_TRIVIAL_FLOW, encoding="utf-8")
    rounds = []
    for seed in range(1 + _ROUNDS):
        file = bench.conversations(_CONVERSATIONS, seed)
        run = ("-m", "memtend", "run", file, "--corpus", "small", "--home", home)
        rounds.append([_seconds(env, *command) for command in ([script], run, run)])
    # The first round creates the databases.
    trivial, small, idle = map(median, zip(*rounds[1:], strict=True))
    yield Figure(f"{where}: trivial flow", trivial, "s")
    yield Figure(f"{where}: small run", small, "s")
    yield Figure(f"{where}: small run, more by", small - trivial, "s", at_most=6)
    yield Figure(f"{where}: nothing new", idle, "s")
    yield Figure(f"{where}: nothing new, more by", idle - trivial, "s", at_most=1)


def _seconds(env: Mapping[str, str], *arguments: object, given: str = "") -> float:
    command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    done = subprocess.run(
        command, input=given.encode(), env=environment(env), capture_output=True, check=False
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
    return time.perf_counter() - started
