"""The same work for any memory store: take in chats, answer questions, remember one thing more."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

from benchmarks.workload import Record
from memtend.schemas.base import CHARS_PER_TOKEN

Result = TypeVar("Result")

_WRITER = "writer"


@dataclass(frozen=True)
class Trial:
    chats: list[Record]
    # Each has a `subject` and a `question`.
    questions: list[Record]
    budgets: list[int]
    notes: list[str]


@dataclass(frozen=True)
class TrialResult:
    ingest_seconds: float
    # For each question, what is recalled within each budget.
    recalled: list[list[str]]
    recall_seconds: list[float]
    write_seconds: list[float]
    peak_mib: float


class Contender(Protocol):
    def take_in(self, chats: list[Record]) -> None: ...
    def recall(self, subject: str, question: str, budgets: list[int]) -> Iterator[str]: ...
    def remember(self, subject: str, text: str) -> None: ...
    def peak_mib(self) -> float: ...


def run(trial: Trial, store: Contender) -> TrialResult:
    """A recall is timed until the text for its first budget is there."""

    def write_and_find(text: str) -> None:
        store.remember(_WRITER, text)
        if text.rstrip(".") not in next(store.recall(_WRITER, text, [1000])):
            raise RuntimeError(f"What was remembered is not recalled: {text}")

    _, ingest_seconds = _timed(store.take_in, trial.chats)
    recalled, recall_seconds = [], []
    for asked in trial.questions:
        texts = store.recall(asked["subject"], asked["question"], trial.budgets)
        first, seconds = _timed(next, texts)
        recalled.append([first, *texts])
        recall_seconds.append(seconds)
    write_seconds = [_timed(write_and_find, text)[1] for text in trial.notes]
    return TrialResult(ingest_seconds, recalled, recall_seconds, write_seconds, store.peak_mib())


def turns_of(chat: Record) -> Iterator[tuple[str, str]]:
    """What users said, each with its time. The other stores do far better with single turns."""
    for message in chat["messages"]:
        if message["role"] == "user":
            yield f"{message.get('name', 'User')}: {message['content']}", message["timestamp"]


def within(budget: int, best_first: Iterable[tuple[str, str]]) -> str:
    """As many dated lines as fit, by memtend's measure of a token."""
    room, lines = budget * CHARS_PER_TOKEN, []
    for text, day in best_first:
        line = f"- {' '.join(text.split())} ({day})\n"
        if len(line) <= room:
            room -= len(line)
            lines.append(line)
    return "".join(lines)


def _timed(work: Callable[..., Result], given: object) -> tuple[Result, float]:
    started = time.perf_counter()
    return work(given), time.perf_counter() - started
