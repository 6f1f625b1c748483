"""memtend, mem0 and Hindsight on the held-out sets, none of them with a chat model."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median

import httpx

from benchmarks import jobs, mem0_side, stopwatch, trial, workload
from benchmarks.bench import HELD_OUT, Bench, MissingInputError
from benchmarks.beside_mem0 import with_mem0
from benchmarks.figures import Figure
from benchmarks.hindsight_side import Hindsight
from benchmarks.long_talk import BUDGETS, answer_words
from benchmarks.scripted import AnyPrompt, endpoint
from benchmarks.stopwatch import apart
from benchmarks.timelines import BUDGET_TOKENS, chats_of
from benchmarks.trial import Trial, TrialResult
from benchmarks.workload import Record
from memtend import Client

_NOTES = 15
_SECONDS_FOR_AN_ANSWER = 600


def peers(bench: Bench) -> Iterator[Figure]:
    """Answers, changed facts, speed and memory, beside mem0 and Hindsight."""
    people, questions = bench.held_out("timelines"), bench.held_out("talk-questions")
    about_now = [
        asked | {"subject": person["subject"]}
        for person in people
        for asked in person["questions"]
        if asked["kind"] not in ("absent", "when", "past")
    ]
    talk = Trial(
        workload.read(HELD_OUT / "talk.jsonl"), questions, BUDGETS, workload.memories(_NOTES)
    )
    lives = Trial(
        [c for person in people for c in chats_of(person)], about_now, [BUDGET_TOKENS], []
    )
    for name, tried in (("memtend", _memtend), ("mem0", _mem0), ("Hindsight", _hindsight)):
        yield from _of_talk(name, talk, tried(bench, talk))
        yield from _of_lives(name, lives, tried(bench, lives))


def _of_talk(name: str, talk: Trial, result: TrialResult) -> Iterator[Figure]:
    for budget, texts in zip(talk.budgets, zip(*result.recalled, strict=True), strict=True):
        shares = answer_words(talk.questions, texts)
        yield Figure(f"{name}: answer words in {budget:,} tokens, of {len(shares)}", fmean(shares))
    turns = sum(len(chat["messages"]) for chat in talk.chats)
    yield Figure(f"{name}: taking in {turns:,} turns", result.ingest_seconds, "s")
    yield Figure(f"{name}: recall, median", median(result.recall_seconds) * 1000, "ms")
    yield Figure(f"{name}: write until recalled", median(result.write_seconds) * 1000, "ms")
    yield Figure(f"{name}: peak memory", result.peak_mib, "MiB")


def _of_lives(name: str, lives: Trial, result: TrialResult) -> Iterator[Figure]:
    answered, alone = [], []
    for asked, [text] in zip(lives.questions, result.recalled, strict=True):
        standing = [line for line in text.lower().splitlines() if "(until " not in line]
        right = _holding(standing, asked["want"])
        answered.append(bool(right))
        if asked["kind"] == "current":
            alone.append(bool(right) and _holding(standing, asked["stale"]) <= right)
    yield Figure(f"{name}: questions about a life answered, of {len(answered)}", fmean(answered))
    yield Figure(f"{name}: changed facts, the present value alone, of {len(alone)}", fmean(alone))


def _holding(lines: Sequence[str], words: Sequence[str]) -> set[str]:
    return {line for line in lines if any(word in line for word in words)}


def _memtend(bench: Bench, work: Trial) -> TrialResult:
    return apart(bench.server, memtend_on_trial, bench.folder(), work)


def _mem0(bench: Bench, work: Trial) -> TrialResult:
    with endpoint(AnyPrompt) as model:
        return with_mem0(bench, mem0_side.on_trial, model.url, work)


def _hindsight(bench: Bench, work: Trial) -> TrialResult:
    if not bench.hindsight:
        raise MissingInputError("Give --hindsight the address of a Hindsight server.")
    with httpx.Client(base_url=bench.hindsight, timeout=_SECONDS_FOR_AN_ANSWER) as server:
        return trial.run(work, Hindsight(server))


def memtend_on_trial(folder: Path, work: Trial) -> TrialResult:
    with Client(folder / "home", create=True) as client:
        client.create_corpus(jobs.CORPUS, privacy="personal")
        return trial.run(work, _Memtend(folder, client))


class _Memtend:
    def __init__(self, folder: Path, client: Client) -> None:
        self._folder, self._client = folder, client

    def take_in(self, chats: list[Record]) -> None:
        jobs.curate(self._folder / "home", workload.write(self._folder / "chats.jsonl", chats))

    def recall(self, subject: str, question: str, budgets: list[int]) -> Iterator[str]:
        scope = {"corpus": jobs.CORPUS, "subject": subject}
        return (self._client.recall(question, **scope, budget=each).text for each in budgets)

    def remember(self, subject: str, text: str) -> None:
        self._client.remember(text, corpus=jobs.CORPUS, subject=subject)

    def peak_mib(self) -> float:
        return stopwatch.peak_mib()
