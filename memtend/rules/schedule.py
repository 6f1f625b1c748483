"""Which passes are due for a corpus, and how much of its backlog a batch takes."""

from datetime import datetime, timedelta

from memtend.schemas.operations import Schedule
from memtend.schemas.run import Pass
from memtend.schemas.status import Backlog, DuePass

# One late sweep is a busy worker. This many are an outage.
_MISSED_SWEEPS = 3
# Fewer conversations than this are judged too quickly for another batch to be worth its requests.
_WORTH_A_SHORT_LAST_BATCH = 150
# Drafting this share of a batch takes about as long as judging and applying the rest.
_LAST_BATCH_SHARE = 1 / 3


def orders(backlog: Backlog, schedule: Schedule, now: datetime) -> list[DuePass]:
    due = (
        _curation(backlog, schedule),
        _consolidation(backlog, schedule, now),
        _forgetting(backlog, schedule, now),
    )
    return [order for order in due if order and _may_start(order.flow, backlog)]


def enough_is_new(backlog: Backlog, schedule: Schedule) -> bool:
    """Whether consolidation should start now, without waiting for a sweep."""
    enough = backlog.unjudged >= schedule.consolidate_after_memories
    return enough and backlog.changed_since_consolidation and _may_start(Pass.CONSOLIDATE, backlog)


def sweep_has_stopped(swept_at: datetime, interval: timedelta, now: datetime) -> bool:
    return now - swept_at > _MISSED_SWEEPS * interval


def next_batch_size(left: int, most: int, *, overlapping: bool) -> int:
    """No request is in flight while a run's last batch is applied, so its batches taper off."""
    if overlapping and _WORTH_A_SHORT_LAST_BATCH <= left <= most:
        return left - int(left * _LAST_BATCH_SHARE)
    return min(left, most)


def _may_start(flow: Pass, backlog: Backlog) -> bool:
    """Nothing is scheduled until it has succeeded, so its first success was a person's."""
    held = flow is Pass.CONSOLIDATE and backlog.consolidation_held
    return flow in backlog.succeeded and flow not in backlog.running and not held


def _curation(backlog: Backlog, schedule: Schedule) -> DuePass | None:
    waiting = {
        "new or changed files": backlog.changed_files,
        "tables with new rows": backlog.grown_tables,
        "conversations due": backlog.conversations,
        "batches at the provider": backlog.provider_batches,
        "suggestions": backlog.suggestions,
    }
    reason = ", ".join(f"{what}: {count:,}" for what, count in waiting.items() if count)
    parameters = {"limit": schedule.conversations_per_sweep, "scheduled": True}
    return DuePass(flow=Pass.CURATE, reason=reason, parameters=parameters) if reason else None


def _consolidation(backlog: Backlog, schedule: Schedule, now: datetime) -> DuePass | None:
    idle = _idle(Pass.CONSOLIDATE, backlog, now)
    if idle >= timedelta(days=schedule.consolidate_days):
        reason = f"none for {schedule.consolidate_days:g} days"
        return DuePass(flow=Pass.CONSOLIDATE, reason=reason, parameters={"revisit": True})
    if not backlog.unjudged:
        return None
    if idle >= timedelta(minutes=schedule.consolidate_minutes):
        return DuePass(
            flow=Pass.CONSOLIDATE, reason=f"new or changed memories: {backlog.unjudged:,}"
        )
    # Without a change, a core that consolidation cannot shrink would be tried at every sweep.
    if backlog.core_over_budget and backlog.changed_since_consolidation:
        return DuePass(flow=Pass.CONSOLIDATE, reason="the core is over budget")
    return None


def _forgetting(backlog: Backlog, schedule: Schedule, now: datetime) -> DuePass | None:
    if _idle(Pass.FORGET, backlog, now) < timedelta(hours=schedule.forget_hours):
        return None
    return DuePass(flow=Pass.FORGET, reason=f"none for {schedule.forget_hours:g} hours")


def _idle(flow: Pass, backlog: Backlog, now: datetime) -> timedelta:
    started = backlog.last_started.get(flow)
    return now - started if started else timedelta.max
