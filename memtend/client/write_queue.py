"""Writes that wait for the store are carried out together, by whichever caller is first."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from memtend.errors import MemtendError

Item = TypeVar("Item")
Result = TypeVar("Result")
Writer = Callable[[str, Sequence[Item]], Sequence[Result | MemtendError]]


class WriteQueue:
    """One thread writes at a time, so writers leave the processor to recall."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[Writer[Any, Any], str], list[tuple[Any, Future[Any]]]]
        self._waiting, self._is_writing = defaultdict(list), False
        self._turn = threading.Condition()

    def write(self, writer: Writer[Item, Result], corpus: str, item: Item) -> Result:
        outcome = Future[Result]()
        with self._turn:
            self._waiting[writer, corpus].append((item, outcome))
            self._turn.wait_for(lambda: outcome.done() or not self._is_writing)
            if outcome.done():
                return outcome.result()
            self._is_writing, group = True, self._waiting.pop((writer, corpus))
        try:
            _settle(group, writer(corpus, [item for item, _ in group]))
        except BaseException as error:  # noqa: BLE001 - it is raised to every caller of the group
            _settle(group, [error] * len(group))
        with self._turn:
            self._is_writing = False
            self._turn.notify_all()
        return outcome.result()


def _settle(group: Sequence[tuple[Any, Future[Any]]], results: Sequence[object]) -> None:
    for (_, outcome), result in zip(group, results, strict=True):
        if isinstance(result, BaseException):
            outcome.set_exception(result)
        else:
            outcome.set_result(result)
