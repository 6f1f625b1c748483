"""Summarize and curate: from a batch's transcripts to summaries, and on to candidates."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from memtend.schemas.summary import Failure, Harvest, Summary
from memtend.stages.consulting import Exposure, consult
from memtend.stages.extract import Batch
from memtend.stages.run import Run

Result = TypeVar("Result", Summary, Harvest)


def summarize(run: Run, batch: Batch) -> list[Summary]:
    transcripts = list(batch.transcripts.values())
    results = consult(run, run.engine.summarize, transcripts, _exposures(batch), run.workers)
    return [_gated(run, batch, summary) for summary in _successes(batch, results)]


def curate(run: Run, batch: Batch, summaries: Sequence[Summary]) -> list[Harvest]:
    """The engine is handed the summaries alone."""
    results = consult(run, run.engine.curate, summaries, _exposures(batch), run.workers)
    return list(_successes(batch, results))


def _exposures(batch: Batch) -> dict[str, Exposure]:
    return {
        key: Exposure([key, *filter(None, [transcript.subject_hash])], transcript.removed)
        for key, transcript in batch.transcripts.items()
    }


def _successes(batch: Batch, results: Sequence[Result | Failure]) -> Iterator[Result]:
    for result in results:
        if isinstance(result, Failure):
            batch.failures[result.key] = result.reason
        else:
            yield result


def _gated(run: Run, batch: Batch, summary: Summary) -> Summary:
    removed = batch.transcripts[summary.key].removed
    lines = (line.but(text=run.redactor.text(line.text, removed)) for line in summary.lines)
    return summary.but(lines=tuple(lines))
