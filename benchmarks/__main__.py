"""`python -m benchmarks NAME...`, from the root of a checkout."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import (
    beside_floor,
    beside_mem0,
    beside_peers,
    growth,
    judged,
    live,
    long_talk,
    polling,
    privacy,
    quality,
    scale,
    startup,
    timelines,
)
from benchmarks.bench import Bench, MissingInputError
from benchmarks.figures import Figure

Benchmark = Callable[[Bench], Iterator[Figure]]

GROUPS: dict[str, list[Benchmark]] = {
    "speed": [
        beside_mem0.mem0,
        beside_mem0.prompts,
        beside_mem0.learn_now,
        live.remember,
        scale.scale,
        beside_floor.latency,
        beside_floor.local,
        beside_floor.llm,
        startup.startup,
        startup.hook,
        growth.growth,
        growth.consolidation,
        growth.redaction,
        growth.log,
        polling.poll,
    ],
    "quality": [
        quality.lessons,
        quality.pasted,
        quality.errands,
        quality.pairs,
        timelines.timelines,
        long_talk.talk,
        privacy.leaks,
    ],
    "compared": [beside_peers.peers],
    "public": [long_talk.locomo, quality.sick, privacy.presidio],
    "paid": [judged.judged],
}
BY_NAME = {each.__name__: [each] for group in GROUPS.values() for each in group} | GROUPS


def main(arguments: Sequence[str] | None = None) -> int:
    """A missed target is a result, not a failure. A benchmark that lacked its input is one."""
    options = vars(_parser().parse_args(arguments))
    chosen = dict.fromkeys(each for name in options.pop("names") for each in BY_NAME[name])
    skipped = False
    with ExitStack() as cleanup:
        scratch = cleanup.enter_context(TemporaryDirectory(prefix="memtend-benchmarks-"))
        bench = Bench(Path(scratch), cleanup, **options)
        for benchmark in chosen:
            print(f"{benchmark.__name__} (load average {os.getloadavg()[0]:.1f})", flush=True)
            try:
                for figure in benchmark(bench):
                    print(figure, flush=True)
            except MissingInputError as missing:
                print(f"  Skipped. {missing}", flush=True)
                skipped = True
    return int(skipped)


def _parser() -> argparse.ArgumentParser:
    def path(given: str) -> Path:
        if not Path(given).exists():
            raise argparse.ArgumentTypeError(f"{given} does not exist")
        return Path(given).absolute()

    listing = "\n\n".join(
        "\n".join([f"{name}:", *(f"  {each.__name__:<15}{each.__doc__}" for each in group)])
        for name, group in GROUPS.items()
    )
    parser = argparse.ArgumentParser(
        "python -m benchmarks", epilog=listing, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="+", choices=BY_NAME, metavar="NAME", help="a benchmark or a group")
    add("--scale", type=float, default=1, help="multiplies sizes; targets are for 1")
    add("--data", type=path, help="the folder of data sets")
    add("--hindsight", metavar="URL", help="for `peers`: a running Hindsight server")
    add("--settings", type=path, help="a memtend.toml for the quality benchmarks")
    add("--answerer", metavar="MODEL", help="for `judged`: answers from the recall")
    add("--grader", metavar="MODEL", help="for `judged`: grades those answers")
    add("--prefect", metavar="URL", help="a Prefect server to use, in place of starting one")
    return parser


if __name__ == "__main__":
    sys.exit(main())
