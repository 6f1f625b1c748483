"""Concurrent recall over HTTP on loopback, while curation runs change the same corpus.

    python benchmarks/http_load.py

It works in a temporary home, and exits with 1 if a request or a run failed.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx2

from memtend.home import Home
from memtend.publish.manifest import read_manifest
from memtend.schemas.server import TokenRole
from memtend.server.serving import running_in_background
from memtend.store.database import Store
from memtend.store.tables import tokens

CLIENTS, SECONDS, MEMORIES, CHATS_A_RUN = 16, 30, 500, 20
# The clients go on past SECONDS until a run has published under them, but never past this.
MOST_SECONDS = 150
CORPUS = "team"


def recall_while(url: str, secret: str, going: Callable[[int], bool]) -> list[tuple[str, float]]:
    """The outcome and the duration of each request. `going` is told how many have been made."""
    results: list[tuple[str, float]] = []
    headers = {"Authorization": f"Bearer {secret}"}
    with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
        while going(len(results)):
            asked = {"query": f"When is service {len(results)} released?", "budget": 500}
            began = time.perf_counter()
            try:
                answer = http.post(f"/v1/corpora/{CORPUS}/recall", json=asked)
                is_good = answer.is_success and answer.json()["memories"]
                outcome = "ok" if is_good else f"{answer.status_code} {answer.text}"
            except httpx2.TransportError as error:
                outcome = type(error).__name__
            results.append((outcome, time.perf_counter() - began))
    return results


def feed(home: Home, command: str, records: list[dict[str, object]]) -> None:
    path = home.root.parent / "input.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    options = ["--corpus", CORPUS, "--home", str(home.root)]
    arguments = [sys.executable, "-m", "memtend", command, str(path), *options]
    subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL, timeout=600)


def chat(number: int) -> dict[str, object]:
    said = {"user": f"Always drain queue {number} before a migration.", "assistant": "Understood."}
    at = "2026-03-02T09:00:00Z"
    messages = [{"role": role, "content": text, "timestamp": at} for role, text in said.items()]
    return {"id": f"chat-{number}", "messages": messages}


def measure(home: Home) -> bool:
    home.root.mkdir()
    home.settings.write_text("[server]\nport = 0\nrequests_per_minute = 1000000\n")
    texts = (f"Service {n} is released on day {n % 28 + 1}." for n in range(MEMORIES))
    feed(home, "import", [{"text": text} for text in texts])
    with Store(home).write(published=False) as tx:
        secret = tokens.create(tx, "load", TokenRole.READ, [CORPUS])

    with running_in_background(home) as link, ThreadPoolExecutor(CLIENTS) as pool:
        url, began, runs = link.partition("/sign-in")[0], time.monotonic(), 0
        first_index = read_manifest(home).corpora[CORPUS].index

        def going(_: int = 0) -> bool:
            return time.monotonic() - began < (SECONDS if runs else MOST_SECONDS)

        clients = [pool.submit(recall_while, url, secret, going) for _ in range(CLIENTS)]
        numbers = count()
        while going():
            feed(home, "run", [chat(next(numbers)) for _ in range(CHATS_A_RUN)])
            runs += 1
        results = [result for client in clients for result in client.result()]

    outcomes = Counter(outcome for outcome, _ in results)
    percentiles = statistics.quantiles([seconds * 1000 for _, seconds in results], n=100)
    swapped = read_manifest(home).corpora[CORPUS].index != first_index
    print(f"{CLIENTS} clients, {time.monotonic() - began:.0f} s, {runs} curation runs")
    print(f"outcomes: {dict(outcomes)}; a new index was published: {swapped}")
    print(f"median {percentiles[49]:.0f} ms, 99th percentile {percentiles[98]:.0f} ms")
    return outcomes.keys() == {"ok"}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if measure(Home(Path(folder) / "home")) else 1)
