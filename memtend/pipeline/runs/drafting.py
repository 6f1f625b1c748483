"""The step that summarize and curate share: have the engine draft what the store lacks."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from memtend.engines.call_budget import CallBudget
from memtend.pipeline.runs.engine_calls import call_engine, order_from_engine
from memtend.pipeline.runs.run import Run
from memtend.pipeline.runs.seen import SeenByModel
from memtend.schemas.batch import Batch
from memtend.schemas.summary import Failure, Summary, Transcript
from memtend.store.tables import drafts, tombstones
from memtend.store.tables.drafts import Draft

Item = TypeVar("Item", Transcript, Summary)

_SETTINGS_THAT_SHAPE_A_DRAFT = {"learning", "redaction", "model", "embedding", "local_models"}


def versions(run: Run, batch: Batch) -> dict[str, str]:
    """For each conversation, a hash of all that its drafts depend on."""
    settings = run.policy.model_dump_json(include=_SETTINGS_THAT_SHAPE_A_DRAFT)
    return {
        said.key: run.home.keyed(
            "draft", f"{said.key} {said.watermark} {said.chain[-1]} {settings}"
        )
        for said in batch.conversations
    }


def draft(
    run: Run,
    batch: Batch,
    kind: type[Draft],
    method: Callable[[Sequence[Item], CallBudget], Sequence[Draft | Failure]],
    items: Sequence[Item],
    made_safe: Callable[[Draft, Transcript], Draft],
) -> list[Draft | Failure]:
    """Call the engine on the items, and store its answers once they are safe to store."""
    if not items:
        return []
    seen = _seen_by_model(batch)
    answers = (
        order_from_engine(run, batch, method, items, seen)
        if run.defers
        else call_engine(run, batch, method, items, seen, run.resources.workers)
    )
    made = [
        answer if isinstance(answer, Failure) else made_safe(answer, batch.transcripts[answer.key])
        for answer in answers
    ]
    with run.store.write(published=False) as tx:
        tombstones.require_epoch(tx, run.corpus.name, batch.epoch)
        drafts.save(tx, run.corpus.name, kind, made, versions(run, batch))
    return made


def _seen_by_model(batch: Batch) -> dict[str, SeenByModel]:
    return {
        key: SeenByModel([key, *filter(None, [transcript.subject_hash])], transcript.removed)
        for key, transcript in batch.transcripts.items()
    }
