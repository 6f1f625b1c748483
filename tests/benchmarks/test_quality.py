"""A seeded part of the held-out sets, so that quality cannot fall unnoticed.

Each bound leaves room for a few items. If one fails, do not read the set: write examples of your
own until you see the fault.
"""

from contextlib import ExitStack

import pytest

from benchmarks import privacy, quality, timelines
from benchmarks.bench import Bench

BOUNDS = {
    quality.lessons: {"found": (0.75, 1), "junk": (0, 0.2), "leaks": (0, 0)},
    quality.pasted: {"shown rules": (0, 0.1), "own rules": (0.5, 1)},
    quality.errands: {"facts learnt": (0.75, 1), "mere errands": (0, 0.25)},
    quality.pairs: {
        "wrong merges": (0, 0),
        "duplicates merged": (0.6, 1),
        "conflicts flagged": (0.75, 1),
        "false conflicts": (0, 0.1),
    },
    timelines.timelines: {
        "facts learnt": (0.8, 1),
        "suppositions": (0, 0.25),
        "changed facts": (0.4, 1),
        "as_of": (0.8, 1),
    },
    privacy.leaks: {"secrets": (0.85, 1), "personal": (0.8, 1), "technical": (0.85, 1)},
}


@pytest.mark.parametrize("benchmark", BOUNDS, ids=lambda benchmark: benchmark.__name__)
def test_quality_stays_within_its_bounds(benchmark, prefect_server, tmp_path):
    with ExitStack() as cleanup:
        bench = Bench(tmp_path, cleanup, scale=0.5, prefect=prefect_server)
        figures = list(benchmark(bench))
    for start, (least, most) in BOUNDS[benchmark].items():
        [figure] = [each for each in figures if each.what.startswith(start)]
        assert least <= figure.value <= most, figure
