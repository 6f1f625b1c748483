"""What is learnt and merged, against labelled data sets."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle
from statistics import fmean

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.installed import Installed
from benchmarks.matching import mentions
from benchmarks.workload import Record


def lessons(bench: Bench) -> Iterator[Figure]:
    """What a shared corpus learns from team conversations."""
    chats, memtend = bench.held_out("lessons"), Installed(bench)
    memtend.flow("run", memtend.file(chats), "--corpus", "team", "--privacy", "shared")
    cited = memtend.sql(
        "SELECT DISTINCT id, text, conversation_id FROM memories "
        "JOIN memory_sources ON memory_id = id WHERE conversation_id IS NOT NULL"
    )
    texts = {row["id"]: row["text"] for row in cited}
    learnt_from: dict[str, dict[str, str]] = defaultdict(dict)
    for row in cited:
        learnt_from[row["conversation_id"]][row["id"]] = row["text"].lower()

    found, relevant, leaks = [], set[str](), 0
    for chat in chats:
        learnt = learnt_from[chat["id"]]
        for keywords in (item["keywords"] for item in chat["gold"]["remember"]):
            held = {key: [word in text for word in keywords] for key, text in learnt.items()}
            found.append(any(map(all, held.values())))
            relevant.update(key for key in held if any(held[key]))
        leaks += sum(mentions("\n".join(learnt.values()), v) for v in chat["gold"]["private"])

    yield Figure("memories", len(texts))
    yield Figure("found: things worth remembering that a memory holds", fmean(found))
    if texts:
        yield Figure("junk: memories that hold none of them", 1 - len(relevant) / len(texts))
        yield Figure("mean length", fmean(map(len, texts.values())), "chars")
    yield Figure("leaks: private strings in memories", leaks)


def pasted(bench: Bench) -> Iterator[Figure]:
    """Rules that a user only showed, and rules of their own, that became active memories."""
    chats, memtend = bench.held_out("pasted"), Installed(bench)
    said = ({"id": n, "subject": f"u{n}", "messages": c["messages"]} for n, c in enumerate(chats))
    memtend.flow("run", memtend.file(said), "--corpus", "team", "--privacy", "shared")
    learnt: dict[int, str] = defaultdict(str)
    for row in memtend.sql(
        "SELECT lower(text) AS text, conversation_id FROM memories "
        "JOIN memory_sources ON memory_id = id WHERE status = 'active'"
    ):
        learnt[int(row["conversation_id"])] += f"{row['text']}\n"
    for voice, what in (("foreign", "shown rules learnt"), ("own", "own rules learnt")):
        held = [word in learnt[n] for n, chat in enumerate(chats) for word in chat[voice]]
        yield Figure(f"{what}, of {len(held)}", fmean(held))


def errands(bench: Bench) -> Iterator[Figure]:
    """What a personal corpus learns from one-off requests, of which a few give a fact away."""
    chats, memtend = bench.held_out("errands"), Installed(bench)
    said = (
        {
            "subject": str(n),
            "messages": [
                {"role": role, "content": turn}
                for role, turn in zip(cycle(("user", "assistant")), chat["turns"])
            ],
        }
        for n, chat in enumerate(chats)
    )
    memtend.flow("run", memtend.file(said), "--corpus", "people", "--privacy", "personal")
    learnt: dict[int, str] = defaultdict(str)
    for row in memtend.sql("SELECT subject, lower(text) AS text FROM memories"):
        learnt[int(row["subject"])] += f"{row['text']}\n"
    found = [chat["fact"] in learnt[n] for n, chat in enumerate(chats) if chat["fact"]]
    junk = [bool(learnt[n]) for n, chat in enumerate(chats) if not chat["fact"]]
    yield Figure(f"facts learnt, of {len(found)}", fmean(found))
    yield Figure(f"mere errands that left a memory, of {len(junk)}", fmean(junk))


def pairs(bench: Bench) -> Iterator[Figure]:
    """What consolidation does with duplicate, conflicting and compatible pairs."""
    yield from _judged(bench, bench.held_out("pairs"))


def sick(bench: Bench) -> Iterator[Figure]:
    """What consolidation does with SICK's contradictions."""
    yield from _judged(bench, workload.read(bench.data_file("sick-contradictions.jsonl")))


def _judged(bench: Bench, labelled: list[Record]) -> Iterator[Figure]:
    labels = [pair["label"] for pair in labelled]
    totals = Counter(labels)
    tally = Counter(zip(labels, _outcomes(Installed(bench), labelled), strict=True))

    different = totals["conflict"] + totals["compatible"]
    wrong = tally["conflict", "merged"] + tally["compatible", "merged"]
    yield Figure(f"wrong merges, of {different}", wrong)
    false_alarms = tally["duplicate", "flagged"] + tally["compatible", "flagged"]
    for what, count, among in (
        ("duplicates merged", tally["duplicate", "merged"], totals["duplicate"]),
        ("conflicts flagged", tally["conflict", "flagged"], totals["conflict"]),
        ("false conflicts", false_alarms, totals["duplicate"] + totals["compatible"]),
    ):
        if among:
            yield Figure(f"{what}, of {among}", count / among)


def _outcomes(memtend: Installed, labelled: list[Record]) -> list[str]:
    """Each pair has a subject of its own, so that it meets no other."""
    subjects = [f"p{number}" for number in range(len(labelled))]
    file = memtend.file(
        {"text": text, "subject": subject}
        for subject, pair in zip(subjects, labelled, strict=True)
        for text in (pair["a"], pair["b"])
    )
    memtend.command("import", file, "--corpus", "pairs", "--privacy", "personal")
    memtend.flow("consolidate", "--corpus", "pairs")
    rows = memtend.sql(
        """SELECT subject, CASE WHEN count(*) = 1 THEN 'merged'
                                WHEN bool_or(disputed) THEN 'flagged' ELSE 'kept' END AS outcome
           FROM (SELECT subject, id IN (SELECT unnest(memory_ids) FROM reviews
                                        WHERE kind = 'conflict' AND status = 'open') AS disputed
                 FROM memories)
           GROUP BY subject"""
    )
    outcomes = {row["subject"]: row["outcome"] for row in rows}
    # A pair of which nothing is left has lost at least as much as a merged one.
    return [outcomes.get(subject, "merged") for subject in subjects]
