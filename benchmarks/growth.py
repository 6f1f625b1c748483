"""How cost grows with the store and with the input."""

import json
from collections.abc import Iterator
from itertools import count

from benchmarks import jobs, workload
from benchmarks.bench import Bench
from benchmarks.beside_floor import stages_of
from benchmarks.figures import Figure
from benchmarks.stopwatch import apart

_NEW_MEMORIES = 100
_CHATS_A_RECORD = 10


def growth(bench: Bench) -> Iterator[Figure]:
    """Importing 10,000 and 100,000 memories, and consolidating 100 new ones into each."""
    sizes = bench.scaled(10_000), bench.scaled(10_000) * 10
    small, large = (bench.stock(size).timing for size in sizes)
    yield Figure(f"import of {sizes[0]:,}", small.seconds, "s")
    yield Figure(f"import of {sizes[1]:,}", large.seconds, "s")
    yield Figure("10x the memories", large.seconds / small.seconds, "x", at_most=12)
    yield Figure("peak memory", large.peak_mib, "MiB", at_most=jobs.MEMORY_LIMIT_MIB)

    new, passes = bench.memories(workload.memories(_NEW_MEMORIES, seed=1)), []
    for size in sizes:
        home = bench.copy(bench.stock(size))
        apart({}, jobs.mark_as_consolidated, home)
        added = apart({}, jobs.load, home, new)
        passes.append(apart(bench.server, jobs.consolidate, home))
        yield Figure(f"{_NEW_MEMORIES} imported into {size:,}", added.seconds, "s")
        yield Figure(f"{_NEW_MEMORIES} consolidated into {size:,}", passes[-1].seconds, "s")
        yield from stages_of(passes[-1])
    small, large = passes
    yield Figure("consolidated into 10x the store", large.seconds / small.seconds, "x", at_most=3)
    yield Figure("peak memory", large.peak_mib, "MiB", at_most=jobs.MEMORY_LIMIT_MIB)


def consolidation(bench: Bench) -> Iterator[Figure]:
    """The first consolidation of 1,000 and of 10,000 imported memories."""
    passes = []
    for size in (bench.scaled(1000), bench.scaled(1000) * 10):
        passes.append(apart(bench.server, jobs.consolidate, bench.copy(bench.stock(size))))
        yield Figure(f"{size:,} memories", passes[-1].seconds, "s")
    small, large = passes
    yield from stages_of(large)
    yield Figure("10x the memories", large.seconds / small.seconds, "x", at_most=12)


def log(bench: Bench) -> Iterator[Figure]:
    """Memory while a 1 GB log of native JSON Lines is read, beside a hundredth of it."""
    chats = workload.conversations(_CHATS_A_RECORD)
    said = [message for chat in chats for message in chat["messages"]]
    messages = json.dumps([message | {"id": f"m{n}"} for n, message in enumerate(said)])
    peaks = []
    for size in (10**7 * bench.scale, 10**9 * bench.scale):
        path, numbers = bench.folder() / "log.jsonl", count()
        with path.open("wb") as file:
            while file.tell() < size:
                file.write(f'{{"id": "{next(numbers)}", "messages": {messages}}}\n'.encode())
        timing, read = apart({}, jobs.read, path)
        path.unlink()
        if read != next(numbers):
            raise RuntimeError("Not every conversation was read.")
        peaks.append(timing.peak_mib)
        yield Figure(f"{size / 1e6:,g} MB: CPU time", timing.cpu_seconds, "s")
        yield Figure(f"{size / 1e6:,g} MB: peak memory", timing.peak_mib, "MiB")
    yield Figure("memory for 100x the log", peaks[1] / peaks[0], "x")


def redaction(bench: Bench) -> Iterator[Figure]:
    """Redaction for a shared corpus, on one core: generated chats, and those of --data."""
    files = {"generated chats": bench.conversations(bench.scaled(10_000))}
    if bench.data:
        names = ("locomo/conversations.jsonl", "airline.jsonl", "support.jsonl")
        files |= {name: bench.data / name for name in names if (bench.data / name).is_file()}
    for name, file in files.items():
        timing, size = apart({}, jobs.redact, file)
        speed = size / 1e6 / timing.cpu_seconds
        yield Figure(f"{name}, {size / 1e6:.2f} MB of text", speed, "MB/s", at_least=1)
