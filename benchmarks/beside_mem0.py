"""Import, recall and prompt size, beside mem0."""

from collections.abc import Callable, Iterator
from statistics import median
from typing import TypeVar

from benchmarks import jobs, mem0_side, workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.scripted import AnyPrompt, KeepsWhatIsSaid, endpoint, llm_engine, prompt_chars
from benchmarks.stopwatch import apart

Result = TypeVar("Result")

_QUERIES = 200
_CHATS, _PEOPLE = 60, 6
_REPLY_SECONDS = 0.5


def mem0(bench: Bench) -> Iterator[Figure]:
    """Importing 10,000 memories and recalling from them, beside mem0."""
    size, queries = bench.scaled(10_000), workload.questions(_QUERIES)
    stock = bench.stock(size)
    recalls, _, _ = apart({}, jobs.recall, stock.home, queries, size)
    with endpoint(AnyPrompt) as model:
        imported, searches = with_mem0(
            bench, mem0_side.import_and_search, model.url, workload.memories(size), queries
        )

    yield Figure(f"import of {size:,}: memtend", stock.timing.seconds, "s")
    yield Figure(f"import of {size:,}: mem0 add(infer=False)", imported, "s")
    yield Figure("import, faster by", imported / stock.timing.seconds, "x", at_least=3)
    ours, search = median(recalls), median(searches)
    yield Figure(f"recall from {size:,}, median: memtend", ours * 1000, "ms")
    yield Figure(f"recall from {size:,}, median: mem0 search", search * 1000, "ms")
    yield Figure("recall, faster by", search / ours, "x", at_least=20)


def prompts(bench: Bench) -> Iterator[Figure]:
    """Prompt characters for a conversation, all stages and schemas included, beside mem0."""
    file = bench.data_file("support.jsonl")
    chats = workload.read(file)
    with endpoint() as model:
        apart(bench.server | llm_engine(model), jobs.curate, bench.folder(), file)
    ours = sum(prompt_chars(request.body) for request in model.requests) / len(chats)
    yield Figure("memtend: calls for a conversation", len(model.requests) / len(chats))
    yield Figure("memtend: characters for a conversation", ours)

    turns = ([{key: m[key] for key in ("role", "content")} for m in c["messages"]] for c in chats)
    said = [{"subject": f"user-{n}", "messages": each} for n, each in enumerate(turns)]
    with endpoint(AnyPrompt) as model:
        with_mem0(bench, mem0_side.add, model.url, said)
    theirs = sum(prompt_chars(request.body) for request in model.requests) / len(chats)
    yield Figure("mem0 add: calls for a conversation", len(model.requests) / len(chats))
    yield Figure("mem0 add: characters for a conversation", theirs)
    yield Figure("memtend over mem0", ours / theirs, "x", at_most=0.333)


def learn_now(bench: Bench) -> Iterator[Figure]:
    """Learning from one chat at once, beside mem0's `add`, with instant and with 500 ms replies."""
    chats = [
        {"subject": f"user-{n % _PEOPLE}", "messages": [{"role": "user", "content": text}]}
        for n, text in enumerate(workload.memories(bench.scaled(_CHATS)))
    ]
    for delay in (0, _REPLY_SECONDS):
        with endpoint(delay=delay) as model:
            ours = apart(llm_engine(model), jobs.learn_now, bench.folder(), chats)
        with endpoint(KeepsWhatIsSaid, delay) as theirs_model:
            theirs = with_mem0(bench, mem0_side.add, theirs_model.url, chats)
        for name, seconds, asked in (("learn_now", ours, model), ("mem0", theirs, theirs_model)):
            yield Figure(f"replies in {delay} s: {name}, median", median(seconds) * 1000, "ms")
            yield Figure(f"replies in {delay} s: {name}, calls", len(asked.requests) / len(chats))
    local = apart({}, jobs.learn_now, bench.folder(), chats)
    yield Figure("learn_now with the local engine, median", median(local) * 1000, "ms")


def with_mem0(bench: Bench, job: Callable[..., Result], *arguments: object) -> Result:
    folder = bench.folder()
    return apart(mem0_side.environment_for(folder), job, folder, *arguments)
