"""What is learnt, merged and recalled, against labelled data sets."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.figures import Figure
from benchmarks.installed import Installed
from benchmarks.matching import content_stems, mentions
from benchmarks.workload import Record
from memtend import Client
from memtend.schemas.base import CHARS_PER_TOKEN

_BUDGET_TOKENS = 1000


def extraction(bench: Bench) -> Iterator[Figure]:
    """What a shared corpus learns from team conversations."""
    chats, memtend = workload.read(bench.data_file("team-conversations.jsonl")), Installed(bench)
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


def pairs(bench: Bench) -> Iterator[Figure]:
    """What consolidation does with duplicate, conflicting and compatible pairs."""
    for name in ("pairs.jsonl", "sick-contradictions.jsonl"):
        labelled = workload.read(bench.data_file(name))
        labels = [pair["label"] for pair in labelled]
        totals = Counter(labels)
        tally = Counter(zip(labels, _outcomes(Installed(bench), labelled), strict=True))

        different = totals["conflict"] + totals["compatible"]
        wrong = tally["conflict", "merged"] + tally["compatible", "merged"]
        yield Figure(f"{name}: wrong merges, of {different}", wrong)
        false_alarms = tally["duplicate", "flagged"] + tally["compatible", "flagged"]
        for what, count, among in (
            ("duplicates merged", tally["duplicate", "merged"], totals["duplicate"]),
            ("conflicts flagged", tally["conflict", "flagged"], totals["conflict"]),
            ("false conflicts", false_alarms, totals["duplicate"] + totals["compatible"]),
        ):
            if among:
                yield Figure(f"{name}: {what}", count / among)


def recall(bench: Bench) -> Iterator[Figure]:
    """How much of each LoCoMo answer is in 1,000 recalled tokens."""
    chats = workload.read(bench.data_file("locomo/conversations.jsonl"))
    questions, memtend = workload.read(bench.data_file("locomo/questions.jsonl")), Installed(bench)
    memtend.flow("run", memtend.file(chats), "--corpus", "locomo", "--privacy", "personal")

    shares = []
    with Client(memtend.home) as client:
        for asked in questions:
            if answer := content_stems(asked["answer"]) - content_stems(asked["question"]):
                block = client.recall(
                    asked["question"],
                    corpus="locomo",
                    subject=asked["subject"],
                    budget=_BUDGET_TOKENS,
                ).text[: _BUDGET_TOKENS * CHARS_PER_TOKEN]
                shares.append(len(answer & content_stems(block)) / len(answer))
    yield Figure(f"answer words recalled, over {len(shares)} questions", fmean(shares))

    stored = sum(len(row["text"]) for row in memtend.sql("SELECT text FROM memories"))
    said = sum(len(message["content"]) for chat in chats for message in chat["messages"])
    yield Figure("text stored over text said", stored / said)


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
