"""What is remembered of people whose lives change, on a set that was not used in development."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.installed import Installed
from benchmarks.workload import Record
from memtend import Client
from memtend.schemas.recall import Recalled

BUDGET_TOKENS = 200


def timelines(bench: Bench) -> Iterator[Figure]:
    """Fourteen people's year of chats, and questions about now, then and nothing at all."""
    people, memtend = bench.held_out("timelines"), Installed(bench)
    chats = memtend.file(chat for person in people for chat in chats_of(person))
    memtend.flow("run", chats, "--corpus", "people", "--privacy", "personal")
    stored = memtend.sql("SELECT subject, lower(text) AS text, valid_to FROM memory_history")

    trials: dict[str, list[bool]] = defaultdict(list)
    with Client(memtend.home) as client:
        for person in people:
            own = [row for row in stored if row["subject"] == person["subject"]]
            for name, passed in _trials(client, person, own):
                trials[name].append(passed)
    for name, results in trials.items():
        yield Figure(f"{name}, of {len(results)}", fmean(results))
    yield Figure("open reviews", len(memtend.sql("FROM reviews WHERE status = 'open'")))


def chats_of(person: Record) -> Iterator[Record]:
    for chat in person["conversations"]:
        messages = [
            {"role": "assistant" if n % 2 else "user", "content": turn, "timestamp": chat["date"]}
            for n, turn in enumerate(chat["turns"])
        ]
        name = person["subject"]
        yield {"id": f"{name} {chat['date']}", "subject": name, "messages": messages}


def _trials(client: Client, person: Record, own: Sequence[Record]) -> Iterator[tuple[str, bool]]:
    everything = " ".join(row["text"] for row in own)
    standing = " ".join(row["text"] for row in own if not row["valid_to"])
    for decoy in person["decoys"]:
        yield "suppositions and others' facts stored", decoy in standing

    for asked in person["questions"]:
        kind, wanted = asked["kind"], asked["want"]
        scope = {"corpus": "people", "subject": person["subject"], "budget": BUDGET_TOKENS}
        found = client.recall(asked["question"], **scope, as_of=asked.get("as_of")).memories
        strict = client.recall(asked["question"], **scope, only_relevant=True).memories
        if kind == "absent":
            yield "only_relevant: nothing for an unanswerable question", not strict
        elif kind == "when":
            days = {str(memory.happened_on) for memory in _holding(found, wanted)}
            yield "events with the right day", asked["date"] in days
        elif kind == "past":
            yield "as_of: that day's value alone", _is_alone(found, asked)
        else:
            found = tuple(memory for memory in found if not memory.valid_to)
            is_learnt = all(word in everything for word in wanted)
            yield "facts learnt", is_learnt
            yield "facts wrongly ended", is_learnt and not all(word in standing for word in wanted)
            yield "questions answered", bool(_holding(found, wanted))
            yield "only_relevant: questions answered", bool(_holding(strict, wanted))
            if kind == "current":
                yield "changed facts: the present value alone", _is_alone(found, asked)


def _holding(found: Sequence[Recalled], words: Sequence[str]) -> list[Recalled]:
    return [memory for memory in found if any(word in memory.text.lower() for word in words)]


def _is_alone(found: Sequence[Recalled], asked: Record) -> bool:
    right = _holding(found, asked["want"])
    return bool(right) and all(memory in right for memory in _holding(found, asked["stale"]))
