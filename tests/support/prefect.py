"""Real processes to start and kill, and questions to ask of a Prefect server."""

import multiprocessing
import os
import resource
import signal
import sys
import time
from contextlib import suppress
from itertools import count

import psutil
from prefect.client.orchestration import SyncPrefectClient

from memtend.cli.opening import ensure_corpus
from memtend.errors import MemtendError
from memtend.flows.runtime.limits import slot_name
from tests.support.product import chat

FACTS = [
    "The billing service stores its invoices in Postgres.",
    "Release notes are written in the changelog folder.",
    "The mobile app is built nightly on the blue runner.",
    "Support tickets are triaged every morning at nine.",
]
CHATS = [chat(f"chat-{n}", fact, subject=f"person-{n}") for n, fact in enumerate(FACTS)]

# Forking from a process that has the slow imports behind it saves several seconds a run.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    ["memtend.flows.curate", "memtend.engines.llm.engine", "great_expectations"]
)


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.2)
    return found


def all_gone(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return not any(map(is_alive, processes))


def refuse_files_in(folder):
    """From now on this process cannot open a file there, and so cannot take the store's lock."""

    def audit(event, arguments):
        if event == "open" and str(arguments[0]).startswith(folder):
            raise PermissionError(arguments[0])

    sys.addaudithook(audit)
    return os.getpid()


class Curating:
    """The curate flow in a process of its own.

    At `stage`, given as (name, nth time), it waits to be killed, or finds its disk full.
    """

    def __init__(self, product, path, corpus="team", *, stage=None, full_disk=False, api=None):
        ensure_corpus(product.home, corpus, None)
        self.arrived, told = FORKS.Pipe(duplex=False)
        job = (product.home.root, corpus, str(path), dict(os.environ), api, stage, full_disk, told)
        self.process = FORKS.Process(target=_curate, args=job)
        self.process.start()
        told.close()

    def wait_for_stage(self):
        assert self.arrived.poll(300)
        self.arrived.recv()

    def kill(self):
        family = psutil.Process(self.process.pid).children(recursive=True)
        os.kill(self.process.pid, signal.SIGKILL)
        assert self.finish() == -signal.SIGKILL
        eventually(lambda: all_gone(family))

    def finish(self):
        self.process.join(300)
        return self.process.exitcode


def _curate(root, corpus, path, environment, api, stage, full_disk, told):
    from memtend.deployments.connection import reporting_to
    from memtend.flows.curate import curate_corpus
    from memtend.store.tables import conversations
    from memtend.tasks.runtime.reporting import stage_watcher
    from memtend.tasks.runtime.withholding import disclosing

    os.environ.clear()
    os.environ.update(environment)
    times = count(1)

    def watch(name):
        if stage and name == stage[0] and next(times) == stage[1]:
            told.send(name)
            if full_disk:
                resource.setrlimit(resource.RLIMIT_FSIZE, (1, 1))
            else:
                time.sleep(300)

    def advance(*arguments, original=conversations.advance):
        watch("commit")  # The memories are written by now, and the watermarks are not.
        original(*arguments)

    stage_watcher.set(watch)
    conversations.advance = advance
    try:
        with reporting_to(api or environment["PREFECT_API_URL"]), disclosing():
            curate_corpus(root, corpus, (path,))
    except (MemtendError, OSError):
        os._exit(3)


class Api:
    def __init__(self, url):
        self.url = url
        # Prefect's own client tries again when the server's SQLite is busy.
        self.request = SyncPrefectClient(url).request

    def get(self, path):
        return self.request("GET", f"/{path}").json()

    def post(self, path, **body):
        return self.request("POST", f"/{path}", json=body).json()

    def runs(self, home, name=None):
        """A home's flow runs, oldest first, without the sweeps that lie ahead."""
        found = self.post("flow_runs/filter", sort="EXPECTED_START_TIME_DESC")
        ours = (run for run in reversed(found) if run["parameters"].get("home") == str(home.root))
        return [r for r in ours if not r["auto_scheduled"] and name in (None, r["name"])]

    def states(self, home, name=None):
        return [run["state_type"] for run in self.runs(home, name)]

    def of_run(self, things, run):
        return self.post(f"{things}/filter", **{things: {"flow_run_id": {"any_": [run["id"]]}}})

    def events(self, run):
        related = {"id": [f"prefect.flow-run.{run['id']}"]}
        found = self.post(
            "events/filter", filter={"event": {"prefix": ["memtend."]}, "related": related}
        )
        return {event["event"]: event for event in found["events"]}

    def slot(self, home, corpus="team"):
        return self.get(f"v2/concurrency_limits/{slot_name(home, corpus)}")
