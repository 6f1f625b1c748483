from datetime import UTC, datetime, timedelta

import pytest

from memtend.rules.schedule import enough_is_new, orders
from memtend.schemas.operations import Schedule
from memtend.schemas.run import Pass
from memtend.schemas.status import Backlog

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def backlog(minutes_idle=5, **fields):
    started = dict.fromkeys(Pass, NOW - timedelta(minutes=minutes_idle))
    return Backlog(**{"last_started": started, "succeeded": frozenset(Pass)} | fields)


def due(**fields):
    return {order.flow: order.parameters for order in orders(backlog(**fields), Schedule(), NOW)}


@pytest.mark.parametrize("waiting", ["changed_files", "conversations", "suggestions"])
def test_anything_waiting_is_curated_at_most_500_at_a_time(waiting):
    assert due(**{waiting: 9000}) == {"curate": {"limit": 500, "scheduled": True}}


def test_changes_are_consolidated_hourly():
    assert due(unjudged=1, minutes_idle=59) == {}
    assert due(unjudged=1, minutes_idle=60) == {"consolidate": {}}
    assert due(unjudged=0, minutes_idle=60) == {}


def test_forgetting_is_daily_and_a_week_without_change_brings_a_revisit():
    assert due(minutes_idle=24 * 60 - 1) == {}
    assert due(minutes_idle=24 * 60) == {"forget": {}}
    assert due(minutes_idle=7 * 24 * 60) == {"forget": {}, "consolidate": {"revisit": True}}


def test_a_core_over_budget_is_consolidated_at_once_but_not_over_and_over():
    over = {"unjudged": 1, "core_over_budget": True}
    assert due(**over, changed_since_consolidation=True) == {"consolidate": {}}
    assert due(**over) == {}


def test_ten_new_memories_call_for_consolidation():
    changed = {"changed_since_consolidation": True}
    assert enough_is_new(backlog(unjudged=10, **changed), Schedule())
    assert not enough_is_new(backlog(unjudged=9, **changed), Schedule())


@pytest.mark.parametrize(
    "obstacle",
    [
        {"succeeded": {Pass.CURATE, Pass.FORGET}},
        {"running": {Pass.CONSOLIDATE}},
        {"consolidation_held": True},
    ],
)
def test_a_pass_that_is_untried_running_or_held_is_left_alone(obstacle):
    overdue = {"minutes_idle": 10**6, "unjudged": 50, "changed_since_consolidation": True}
    assert set(due(**overdue, **obstacle)) == {"forget"}
    assert not enough_is_new(backlog(**overdue, **obstacle), Schedule())
