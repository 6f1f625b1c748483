"""Curate: from summaries to candidate memories. The engine is handed the summaries alone."""

from functools import partial

from memtend.pipeline.runs.drafting import draft, versions
from memtend.pipeline.runs.run import Run
from memtend.privacy.metadata import redacted_tags
from memtend.rules.judging.candidates import without_flawed
from memtend.schemas.batch import Batch, BatchId
from memtend.schemas.counts import Curated
from memtend.schemas.summary import Candidates, Summary, Transcript
from memtend.store.tables import batches, claims, drafts


def curate(run: Run, batch_id: BatchId) -> Curated:
    with run.store.read() as tx:
        batch = batches.get(tx, batch_id)
        wanted = versions(run, batch)
        summaries = drafts.load(tx, Summary, wanted).values()
        earlier = drafts.load(tx, Candidates, wanted)

    def sound(found: Candidates, transcript: Transcript) -> Candidates:
        is_private = partial(run.redactor.is_private, removed=transcript.removed)
        tagged = tuple(c.but(tech=redacted_tags(c.tech, run.redactor)) for c in found.candidates)
        found = found.but(candidates=tagged)
        return without_flawed(found, transcript.conversation, run.policy.learning, is_private)

    due = [s for s in summaries if isinstance(s, Summary) and s.key not in earlier]
    results = [*earlier.values(), *draft(run, batch, Candidates, run.engine.curate, due, sound)]
    found = [result for result in results if isinstance(result, Candidates)]
    return Curated(
        **dict(batch.id),
        candidates=sum(len(each.candidates) for each in found),
        refused=sum(len(each.refusals) for each in found),
        failed=len(results) - len(found),
        resumed=len(earlier),
        deferred=_set_aside(run, batch) if run.defers else 0,
    )


def _set_aside(run: Run, batch: Batch) -> int:
    """What waits for the provider leaves the batch, so that the rest can be judged now."""
    with run.store.write(published=False) as tx:
        waiting = claims.waiting_for_provider(tx, run.corpus.name, batch.transcripts.keys())
        batches.leave_out(tx, batch.id, waiting)
    return len(waiting)
