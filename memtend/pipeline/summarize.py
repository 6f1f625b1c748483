"""Summarize: from each transcript of a batch to lines that cite their messages."""

from memtend.pipeline.runs.drafting import draft, versions
from memtend.pipeline.runs.run import Run
from memtend.schemas.batch import BatchId
from memtend.schemas.counts import Summarized
from memtend.schemas.summary import Summary, Transcript
from memtend.store.tables import batches, drafts


def summarize(run: Run, batch_id: BatchId) -> Summarized:
    with run.store.read() as tx:
        batch = batches.get(tx, batch_id)
        earlier = drafts.load(tx, Summary, versions(run, batch))

    def redacted(summary: Summary, transcript: Transcript) -> Summary:
        redact, removed = run.redactor.text, transcript.removed
        return summary.but(lines=tuple(x.but(text=redact(x.text, removed)) for x in summary.lines))

    due = [transcript for key, transcript in batch.transcripts.items() if key not in earlier]
    results = [*earlier.values(), *draft(run, batch, Summary, run.engine.summarize, due, redacted)]
    summaries = [result for result in results if isinstance(result, Summary)]
    return Summarized(
        **dict(batch.id),
        summaries=len(summaries),
        lines=sum(len(summary.lines) for summary in summaries),
        failed=len(results) - len(summaries),
        resumed=len(earlier),
    )
