"""What the benchmarks of one run share: options, a scratch folder, a Prefect server and stores."""

import os
import random
import shutil
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

from benchmarks import jobs, workload
from benchmarks.stopwatch import Timing, apart
from memtend.deployments.connection import free_port, serving

# Enough for a recall to rank, and for a top 20.
_SMALLEST = 30
# Model-written sets that were kept out of training and development. Read no item of them.
HELD_OUT = Path(__file__).parent / "held_out"


class MissingInputError(Exception):
    """A benchmark needs an option or a file that it was not given."""


@dataclass(frozen=True)
class Stock:
    """A home that holds imported memories, and what importing them took."""

    home: Path
    timing: Timing


@dataclass
class Bench:
    scratch: Path
    cleanup: ExitStack
    scale: float = 1
    data: Path | None = None
    hindsight: str | None = None
    prefect: str | None = None
    settings: Path | None = None
    answerer: str | None = None
    grader: str | None = None
    _stocks: dict[int, Stock] = field(default_factory=dict)

    def scaled(self, size: int) -> int:
        return max(_SMALLEST, round(size * self.scale))

    def folder(self) -> Path:
        return Path(mkdtemp(dir=self.scratch))

    def held_out(self, name: str) -> list[workload.Record]:
        """The whole set, or at a smaller scale a seeded part of it."""
        records = workload.read(HELD_OUT / f"{name}.jsonl")
        how_many = min(len(records), max(1, round(len(records) * self.scale)))
        return [
            records[n] for n in sorted(random.Random(name).sample(range(len(records)), how_many))
        ]

    def data_file(self, name: str) -> Path:
        if not self.data or not (self.data / name).is_file():
            raise MissingInputError(f"Give --data a folder that holds {name}.")
        return self.data / name

    def conversations(self, how_many: int, seed: int = 0) -> Path:
        return workload.write(self.folder() / "chats.jsonl", workload.conversations(how_many, seed))

    def memories(self, texts: list[str]) -> Path:
        return workload.write(self.folder() / "memories.jsonl", ({"text": t} for t in texts))

    def stock(self, size: int) -> Stock:
        """Made once in a run. Whoever would change it takes a `copy`."""
        if size not in self._stocks:
            home, file = self.folder(), self.memories(workload.memories(size))
            self._stocks[size] = Stock(home, apart({}, jobs.load, home, file))
        return self._stocks[size]

    def copy(self, stock: Stock) -> Path:
        return shutil.copytree(stock.home, self.folder() / "home")

    @cached_property
    def server(self) -> dict[str, str]:
        """The variables that lead a flow to a running Prefect server."""
        env = {
            "PREFECT_HOME": str(self.folder()),
            "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        }
        if not (url := self.prefect):
            os.environ.update(env)
            url = self.cleanup.enter_context(serving(free_port(), self.scratch / "prefect.log"))
        return env | {"PREFECT_API_URL": url}
