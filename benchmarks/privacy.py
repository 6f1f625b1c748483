"""What redaction removes and what it keeps, against labelled data sets."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.installed import Installed
from benchmarks.matching import words_of
from benchmarks.workload import Record

_HELD_OUT_TARGETS = {
    "secret": ("secrets removed", 0.92),
    "person": ("personal details removed", 0.85),
    "technical": ("technical messages untouched", 0.95),
}
_SHORTEST_TELLING_WORD = 3


def presidio(bench: Bench) -> Iterator[Figure]:
    """Private spans removed from presidio-research's sentences, and other words kept."""
    yield from _spans(Installed(bench), workload.read(bench.data_file("pii-spans.jsonl")))


def leaks(bench: Bench) -> Iterator[Figure]:
    """Secrets and personal details removed, and technical text untouched."""
    rows = bench.held_out("redaction")
    # Only totals are given: a miss that has been read is no longer held out.
    results: dict[str, list[bool]] = defaultdict(list)
    for row, seen in zip(rows, _redacted(Installed(bench), _one_each(rows)), strict=True):
        if row["kind"] == "technical":
            results[row["kind"]].append(seen.strip() == row["text"].strip())
        else:
            results[row["kind"]] += [value not in seen for value in row["remove"]]
    for kind, (what, target) in _HELD_OUT_TARGETS.items():
        yield Figure(f"{what}, of {len(results[kind])}", fmean(results[kind]), at_least=target)


def _one_each(rows: Sequence[Record]) -> list[Record]:
    return [
        {"id": f"text-{number}", "messages": [{"role": "user", "content": row["text"]}]}
        for number, row in enumerate(rows)
    ]


def _spans(memtend: Installed, rows: Sequence[Record]) -> Iterator[Figure]:
    by_type: dict[str, list[bool]] = defaultdict(list)
    kept = []
    for row, seen in zip(rows, _redacted(memtend, _one_each(rows)), strict=True):
        text, survivors = row["text"], set(words_of(seen))
        private = {at for span in row["spans"] for at in range(span["start"], span["end"])}
        ordinary = words_of("".join(" " if at in private else c for at, c in enumerate(text)))
        kept += [word in survivors for word in ordinary]
        for span in row["spans"]:
            inside = set(words_of(text[span["start"] : span["end"]])).difference(ordinary)
            telling = [word in survivors for word in inside if len(word) >= _SHORTEST_TELLING_WORD]
            if span["required"] and telling:
                # An address may keep its town and country.
                tolerated = 0.5 if span["type"] == "STREET_ADDRESS" else 0
                by_type[span["type"]].append(fmean(telling) <= tolerated)

    removed = [gone for spans in by_type.values() for gone in spans]
    yield Figure(f"pii-spans.jsonl: removed, of {len(removed)}", fmean(removed))
    for kind, spans in sorted(by_type.items()):
        yield Figure(f"  {kind}, of {len(spans)}", fmean(spans))
    yield Figure("pii-spans.jsonl: other words kept", fmean(kept))


def _redacted(memtend: Installed, chats: Sequence[Record]) -> list[str]:
    """All the text of each conversation, as a model would see it."""
    printed = memtend.command("redact", memtend.file(chats), "--privacy", "shared")
    records = (json.loads(line) for line in printed.split("\n") if line)
    seen = {record["id"]: "\n".join(_texts(record)) for record in records}
    return [seen[chat["id"]] for chat in chats]


def _texts(chat: Record) -> Iterator[str]:
    for message in chat["messages"]:
        yield from (message.get(part, "") for part in ("name", "content"))
        for call in message.get("tool_calls", ()):
            yield from call["function"].values()
