"""Drafting the next batches while this one is judged, checked and applied."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Self

from prefect.futures import PrefectFuture

from memtend.flows.runtime.progress import each_batch_begun
from memtend.pipeline.runs.run import Run
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import Claimed

# A task that takes a batch and returns its counts.
Stage = Any
# Gives the last stage's result, or raises the first one's error.
Drafted = Callable[[], BatchId]


class Overlap:
    """Takes each batch through `gate` and `stages`. Leaving it stops what has been begun ahead."""

    def __init__(self, run: Run, gate: Stage, stages: Sequence[Stage]) -> None:
        self._run, self._gate, self._stages = run, gate, stages
        self._futures: list[PrefectFuture[Any]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # What is in flight is paid for, so it must be recorded while the run holds its corpus.
        self._run.traffic.halt()
        for future in self._futures:
            future.wait()

    def each_batch(
        self, claim: Callable[..., Claimed | None], *arguments: Any, **options: Any
    ) -> Iterator[Drafted]:
        next_batch = partial(claim, *arguments, **options)
        if self._run.overlaps:
            return each_batch_begun(next_batch, self._submitted, at_once=3)
        return each_batch_begun(next_batch, self._in_turn, at_once=1)

    def _in_turn(self, batch: BatchId) -> Drafted:
        def drafted() -> BatchId:
            last = batch
            for stage in (self._gate, *self._stages):
                last = stage(last)
            return last

        return drafted

    def _submitted(self, batch: BatchId) -> Drafted:
        chain: list[Any] = [self._gate.submit(batch)]
        # Great Expectations keeps global state, so no two checks may run at once.
        chain[0].wait()
        for stage in self._stages:
            chain.append(stage.submit(chain[-1]))
        self._futures += chain
        return lambda: [future.result() for future in chain][-1]
