"""What a small change costs in a large home, beside a small one."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from benchmarks import jobs, large_home, scale_jobs, workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.http_load import Clients, bare_server, memtend_server
from benchmarks.stopwatch import apart
from benchmarks.workload import Record
from memtend.home import Home

_RUNS, _CHATS_A_RUN = 4, 20
_READERS, _WRITERS = 4, 48
_SECONDS, _SECONDS_TO_WARM = 15, 4
_SERVER_LIMIT_MIB = 954  # 1 GB


def scale(bench: Bench) -> Iterator[Figure]:
    """Adding, running, forgetting, recalling and serving at 10,000 and 1,000,000 memories."""
    sizes = bench.scaled(10_000), bench.scaled(1_000_000)
    homes = [bench.folder() for _ in sizes]
    for size, home in zip(sizes, homes, strict=True):
        built = apart({}, large_home.fill, home, size)
        yield Figure(f"{size:,}: building the recall index anew", built.seconds, "s")
    yield from _growth(bench, sizes, homes)
    yield from _served(homes[-1], sizes[-1] // large_home.MEMORIES_A_SUBJECT)
    for size, home in zip(sizes, homes, strict=True):
        erased = apart({}, scale_jobs.erase, home)
        yield Figure(f"{size:,}: erasing a subject, until the receipt", erased.seconds, "s")
        stored = sum(file.stat().st_size for file in home.rglob("*") if file.is_file())
        yield Figure(f"{size:,}: on disk", stored / 2**20, "MiB")


def _growth(bench: Bench, sizes: tuple[int, int], homes: list[Path]) -> Iterator[Figure]:
    chats = [bench.conversations(_CHATS_A_RUN, seed) for seed in range(_RUNS)]
    calls = [apart({}, scale_jobs.client_calls, home) for home in homes]
    (few, _), (many, peak) = (apart(bench.server, scale_jobs.flows, home, chats) for home in homes)
    small, large = calls[0] | few, calls[1] | many
    for what in small:
        yield Figure(f"{what}: {sizes[0]:,}", small[what] * 1000, "ms")
        yield Figure(f"{what}: {sizes[1]:,}", large[what] * 1000, "ms")
        if "analysts" not in what:
            yield Figure(f"{what}: ratio", large[what] / small[what], "x", at_most=1.5)
    yield Figure("peak memory of the flows", peak, "MiB", at_most=jobs.MEMORY_LIMIT_MIB)


def _served(home: Path, subjects: int) -> Iterator[Figure]:
    questions, texts = workload.questions(1000), workload.memories(5000, seed=3)
    chats = list(workload.conversations(1000, seed=_RUNS))

    def whose(n: int) -> Record:
        return {"subject": large_home.subject(n * 7919 % subjects)}

    def chat(n: int) -> Record:
        return {"conversations": [chats[n % len(chats)] | whose(n) | {"id": f"live-{n}"}]}

    # Each question is new, so that no embedding is cached.
    readers = Clients(
        _READERS, "recall", lambda n: whose(n) | {"query": f"{questions[n % 1000]} {n % 9973}"}
    )
    writers = {
        "hand over": Clients(_WRITERS, "conversations", chat),
        "remember": Clients(_WRITERS, "memories", lambda n: whose(n) | {"text": texts[n % 5000]}),
    }
    for segment in Home(home).segments(jobs.CORPUS).iterdir():
        # As on a server that has been up for a while, the index is in the system's cache.
        segment.read_bytes()
    with bare_server() as bare:
        bare.under(_SECONDS_TO_WARM, readers)
        [floor] = bare.under(_SECONDS, readers)
    with memtend_server(home) as server:
        server.under(_SECONDS_TO_WARM, readers, *writers.values())
        [alone] = server.under(_SECONDS, readers)
        yield Figure("HTTP: a bare route that embeds", len(floor) / _SECONDS, "/s")
        yield Figure("HTTP: recall", len(alone) / _SECONDS, "/s")
        yield Figure("HTTP: bare route over recall", len(floor) / len(alone), "x", at_most=1.5)
        yield Figure("HTTP recall: median", median(alone) * 1000, "ms")
        yield Figure("HTTP recall: p99", _p99(alone) * 1000, "ms")
        for verb, writing in writers.items():
            beside, written = server.under(_SECONDS, readers, writing)
            title = f"while {_WRITERS} clients {verb}"
            yield Figure(f"{title}: writes", len(written) / _SECONDS, "/s")
            yield Figure(f"{title}: recall's p99", _p99(beside) * 1000, "ms")
            yield Figure(f"{title}: ratio", _p99(beside) / _p99(alone), "x", at_most=2)
        yield Figure("peak memory of the server", server.peak_mib, "MiB", at_most=_SERVER_LIMIT_MIB)


def _p99(seconds: list[float]) -> float:
    return quantiles(seconds, n=100)[-1]
