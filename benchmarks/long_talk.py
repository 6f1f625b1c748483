"""Questions about months of talk between two people, answered from what is recalled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchmarks import workload
from benchmarks.bench import HELD_OUT, Bench
from benchmarks.figures import Figure
from benchmarks.installed import Installed
from benchmarks.matching import content_stems
from benchmarks.workload import Record
from memtend import Client

BUDGETS = [250, 1000]
_CORPUS = "talk"


@dataclass(frozen=True)
class Remembered:
    client: Client
    questions: list[Record]
    stored_over_said: float

    def recalled(self, asked: Record, budget: int) -> str:
        scope = {"corpus": _CORPUS, "subject": asked["subject"]}
        return self.client.recall(asked["question"], **scope, budget=budget).text


def talk(bench: Bench) -> Iterator[Figure]:
    """How much of each answer is in 250 and in 1,000 recalled tokens."""
    yield from _figures(own_talk(bench))


def locomo(bench: Bench) -> Iterator[Figure]:
    """The same on LoCoMo, whose dialogues were used in development."""
    yield from _figures(locomo_talk(bench))


def own_talk(bench: Bench) -> Remembered:
    return _learnt(bench, workload.read(HELD_OUT / "talk.jsonl"), bench.held_out("talk-questions"))


def locomo_talk(bench: Bench) -> Remembered:
    files = (bench.data_file(f"locomo/{name}.jsonl") for name in ("conversations", "questions"))
    return _learnt(bench, *map(workload.read, files))


def _learnt(bench: Bench, chats: list[Record], questions: list[Record]) -> Remembered:
    memtend = Installed(bench)
    memtend.flow("run", memtend.file(chats), "--corpus", _CORPUS, "--privacy", "personal")
    stored = sum(len(row["text"]) for row in memtend.sql("SELECT text FROM memories"))
    said = sum(len(message["content"]) for chat in chats for message in chat["messages"])
    return Remembered(bench.cleanup.enter_context(Client(memtend.home)), questions, stored / said)


def answer_words(questions: Sequence[Record], recalled: Sequence[str]) -> list[float]:
    """For each answer that has words of its own, the share of them that was recalled."""
    return [
        len(answer & content_stems(text)) / len(answer)
        for asked, text in zip(questions, recalled, strict=True)
        if (answer := content_stems(asked["answer"]) - content_stems(asked["question"]))
    ]


def _figures(learnt: Remembered) -> Iterator[Figure]:
    for budget in BUDGETS:
        recalled = [learnt.recalled(asked, budget) for asked in learnt.questions]
        shares = answer_words(learnt.questions, recalled)
        yield Figure(f"answer words in {budget:,} tokens, of {len(shares)} answers", fmean(shares))
    yield Figure("text stored over text said", learnt.stored_over_said)
