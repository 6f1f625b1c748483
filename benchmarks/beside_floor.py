"""Recall and the pipeline, beside the least that the same work could cost."""

from collections.abc import Iterator
from statistics import median, quantiles

from benchmarks import jobs, workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.scripted import endpoint, llm_engine
from benchmarks.stopwatch import Timing, apart

_QUERIES = 1000
_REPLY_SECONDS = 0.5
_AT_A_TIME = 16


def latency(bench: Bench) -> Iterator[Figure]:
    """Recall from 30,000 and 100,000 memories, beside one embedding and one numpy top-k."""
    queries = workload.questions(bench.scaled(_QUERIES))
    for size in map(bench.scaled, (30_000, 100_000)):
        ours, floor, peak = apart({}, jobs.recall, bench.stock(size).home, queries, size)
        for name, pick, target in (("median", median, 1.5), ("p95", _p95, 4)):
            yield Figure(f"{size:,}, {name}: recall", pick(ours) * 1000, "ms")
            yield Figure(f"{size:,}, {name}: floor", pick(floor) * 1000, "ms")
            yield Figure(f"{size:,}, {name}: ratio", pick(ours) / pick(floor), "x", at_most=target)
        yield Figure(f"{size:,}: peak memory", peak, "MiB", at_most=jobs.MEMORY_LIMIT_MIB)


def local(bench: Bench) -> Iterator[Figure]:
    """The `local` pipeline on 10,000 conversations, beside its models and a tenth of them."""
    few, many = bench.scaled(1000), bench.scaled(1000) * 10
    small = apart(bench.server, jobs.curate, bench.folder(), bench.conversations(few))
    whole, texts, alone = apart(
        bench.server, jobs.curate_and_run_models, bench.folder(), bench.conversations(many)
    )
    yield Figure(f"{many:,} conversations", whole.seconds, "s")
    yield from stages_of(whole)
    yield Figure("conversations a second", many / whole.seconds, "/s")
    yield Figure("peak memory", whole.peak_mib, "MiB")
    yield Figure(f"the same {texts:,} model passes alone", alone.seconds, "s")
    yield Figure("pipeline over its models", whole.seconds / alone.seconds, "x", at_most=1.5)
    yield Figure(f"{few:,} conversations", small.seconds, "s")
    yield Figure("10x the conversations", whole.seconds / small.seconds, "x", at_most=12)


def llm(bench: Bench) -> Iterator[Figure]:
    """The `llm` pipeline on 1,000 conversations, beside the time that the replies take."""
    size, home = bench.scaled(1000), bench.folder()
    (home / "memtend.toml").write_text(f"model.concurrency = {_AT_A_TIME}\n", encoding="utf-8")
    with endpoint(delay=_REPLY_SECONDS) as model:
        whole = apart(
            bench.server | llm_engine(model), jobs.curate, home, bench.conversations(size)
        )
    calls = len(model.requests)
    floor = calls * _REPLY_SECONDS / _AT_A_TIME
    yield Figure(f"{size:,} conversations", whole.seconds, "s")
    yield Figure(f"{calls:,} calls x {_REPLY_SECONDS} s / {_AT_A_TIME}", floor, "s")
    yield Figure("pipeline over replies", whole.seconds / floor, "x", at_most=1.08)


def stages_of(timing: Timing) -> Iterator[Figure]:
    for stage, seconds in sorted(timing.stages.items(), key=lambda entry: -entry[1]):
        yield Figure(f"  of which {stage}", seconds, "s")


def _p95(seconds: list[float]) -> float:
    return quantiles(seconds, n=20)[-1]
