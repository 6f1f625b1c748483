"""Import, recall and prompt size, beside mem0."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import jobs, workload
from benchmarks.bench import Bench, MissingInputError
from benchmarks.figures import Figure
from benchmarks.scripted import AnyPrompt, KeepsWhatIsSaid, endpoint, llm_engine, prompt_chars
from benchmarks.stopwatch import apart, environment

_QUERIES = 200
_CHATS, _PEOPLE = 60, 6
_REPLY_SECONDS = 0.5


@dataclass(frozen=True)
class Mem0Times:
    import_seconds: float
    search_seconds: list[float]
    add_seconds: list[float]


def mem0(bench: Bench) -> Iterator[Figure]:
    """Importing 10,000 memories and recalling from them, beside mem0."""
    python, size, queries = _python(bench), bench.scaled(10_000), workload.questions(_QUERIES)
    stock = bench.stock(size)
    recalls, _, _ = apart({}, jobs.recall, stock.home, queries, size)
    with endpoint(AnyPrompt) as model:
        theirs = _run(python, bench, model.url, memories=workload.memories(size), queries=queries)

    yield Figure(f"import of {size:,}: memtend", stock.timing.seconds, "s")
    yield Figure(f"import of {size:,}: mem0 add(infer=False)", theirs.import_seconds, "s")
    yield Figure("import, faster by", theirs.import_seconds / stock.timing.seconds, "x", at_least=3)
    ours, search = median(recalls), median(theirs.search_seconds)
    yield Figure(f"recall from {size:,}, median: memtend", ours * 1000, "ms")
    yield Figure(f"recall from {size:,}, median: mem0 search", search * 1000, "ms")
    yield Figure("recall, faster by", search / ours, "x", at_least=20)


def prompts(bench: Bench) -> Iterator[Figure]:
    """Prompt characters for a conversation, all stages and schemas included, beside mem0."""
    python, file = _python(bench), bench.data_file("support.jsonl")
    chats = workload.read(file)
    with endpoint() as model:
        apart(bench.server | llm_engine(model), jobs.curate, bench.folder(), file)
    ours = sum(prompt_chars(request.body) for request in model.requests) / len(chats)
    yield Figure("memtend: calls for a conversation", len(model.requests) / len(chats))
    yield Figure("memtend: characters for a conversation", ours)

    turns = ([{key: m[key] for key in ("role", "content")} for m in c["messages"]] for c in chats)
    said = [{"subject": f"user-{n}", "messages": each} for n, each in enumerate(turns)]
    with endpoint(AnyPrompt) as model:
        _run(python, bench, model.url, conversations=said)
    theirs = sum(prompt_chars(request.body) for request in model.requests) / len(chats)
    yield Figure("mem0 add: calls for a conversation", len(model.requests) / len(chats))
    yield Figure("mem0 add: characters for a conversation", theirs)
    yield Figure("memtend over mem0", ours / theirs, "x", at_most=0.333)


def learn_now(bench: Bench) -> Iterator[Figure]:
    """Learning from one chat at once, beside mem0's `add`, with instant and with 500 ms replies."""
    python = _python(bench)
    chats = [
        {"subject": f"user-{n % _PEOPLE}", "messages": [{"role": "user", "content": text}]}
        for n, text in enumerate(workload.memories(bench.scaled(_CHATS)))
    ]
    for delay in (0, _REPLY_SECONDS):
        with endpoint(delay=delay) as model:
            ours = apart(llm_engine(model), jobs.learn_now, bench.folder(), chats)
        with endpoint(KeepsWhatIsSaid, delay) as theirs_model:
            theirs = _run(python, bench, theirs_model.url, conversations=chats).add_seconds
        for name, seconds, asked in (("learn_now", ours, model), ("mem0", theirs, theirs_model)):
            yield Figure(f"replies in {delay} s: {name}, median", median(seconds) * 1000, "ms")
            yield Figure(f"replies in {delay} s: {name}, calls", len(asked.requests) / len(chats))
    local = apart({}, jobs.learn_now, bench.folder(), chats)
    yield Figure("learn_now with the local engine, median", median(local) * 1000, "ms")


def _python(bench: Bench) -> Path:
    if not bench.mem0:
        raise MissingInputError("Give --mem0 the Python of an environment that has mem0.")
    return bench.mem0


def _run(
    python: Path,
    bench: Bench,
    url: str,
    *,
    memories: Sequence[str] = (),
    queries: Sequence[str] = (),
    conversations: Sequence[Any] = (),
) -> Mem0Times:
    """memtend must have run first: mem0 may not download the embedding model."""
    folder = str(bench.folder())
    job = {"memories": memories, "queries": queries, "conversations": conversations}
    done = subprocess.run(
        [python, "-m", "benchmarks.mem0_side"],
        input=json.dumps(
            job | {"folder": folder, "model": jobs.embedding_model(), "endpoint": url}
        ),
        env=environment({"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "HF_HUB_OFFLINE": "1"}),
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"mem0 failed:\n{done.stderr}")
    return Mem0Times(**json.loads(done.stdout))
