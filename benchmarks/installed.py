"""memtend as a user has it: the command, with the engine that the shell and --settings choose."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.workload import Record
from memtend.errors import Exit


class Installed:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self.home = bench.folder()
        if bench.settings:
            shutil.copy(bench.settings, self.home / "memtend.toml")

    def command(self, *arguments: object, env: dict[str, str] | None = None) -> str:
        """Findings go to the terminal, since a failed conversation lowers a score."""
        words = [*map(str, arguments), "--home", str(self.home)]
        done = subprocess.run(
            [sys.executable, "-m", "memtend", *words],
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        if done.returncode == Exit.FINDING:
            print(done.stdout if env else "", done.stderr, file=sys.stderr)
        elif done.returncode:
            raise RuntimeError(f"memtend {words[0]} failed:\n{done.stderr}")
        return done.stdout

    def flow(self, *arguments: object) -> None:
        self.command(*arguments, "--yes", env=self._bench.server)

    def sql(self, query: str) -> list[Record]:
        rows: list[Record] = json.loads(self.command("sql", query, "--json"))
        return rows

    def file(self, records: Iterable[Record]) -> Path:
        """The records without their labels."""
        blind = ({name: r[name] for name in r if name != "gold"} for r in records)
        return workload.write(self._bench.folder() / "input.jsonl", blind)
