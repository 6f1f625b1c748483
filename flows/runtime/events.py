"""The events that automations can act on. They carry ids and counts, never text."""

from enum import StrEnum

from prefect.events import emit_event

from memtend.schemas.review import ReviewKind
from memtend.schemas.run import RunStatus, RunSummary


class Event(StrEnum):
    PLAN_HELD = "memtend.plan.held"
    CONFLICT_OPENED = "memtend.conflict.opened"
    GATE_FAILED = "memtend.gate.failed"
    SPEND_CAP_REACHED = "memtend.spend-cap.reached"
    CONSOLIDATION_DUE = "memtend.consolidation.due"


def emit(event: Event, corpus: str | None, deployment: str = "", **payload: object) -> None:
    resource = {
        "prefect.resource.id": f"memtend.corpus.{corpus}" if corpus else "memtend.home",
        "prefect.resource.name": corpus or "every corpus",
    }
    if deployment:
        resource["memtend.deployment"] = deployment
    emit_event(event.value, resource, payload=payload)


def announce(summary: RunSummary) -> None:
    corpus, run_id = summary.corpus, summary.run_id
    if summary.status is RunStatus.PLANNED:
        return
    if summary.reviews.get(ReviewKind.HELD_PLAN):
        emit(Event.PLAN_HELD, corpus, run_id=run_id)
    if summary.status is RunStatus.STOPPED:
        emit(Event.SPEND_CAP_REACHED, corpus, run_id=run_id, calls=summary.spent.calls)
    if conflicts := summary.reviews.get(ReviewKind.CONFLICT):
        emit(Event.CONFLICT_OPENED, corpus, run_id=run_id, conflicts=conflicts)
