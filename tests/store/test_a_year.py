"""A seeded year of daily input, under the real forgetting policy and write path."""

import random
from datetime import timedelta
from statistics import mean

from memtend.actions import manage_corpus
from memtend.actions.manual_run import ManualRun
from memtend.pipeline import forget
from memtend.schemas.memory import new_id
from memtend.schemas.plan import Change, Step
from memtend.schemas.policy import Forgetting
from memtend.store.database import Store
from memtend.store.tables import audit, memories
from tests.support.memories import memory

# A year's time to live cannot bite within one year, so decay does the levelling here.
POLICY = Forgetting(half_life_days=30)


def test_the_store_levels_off_with_every_protected_memory_intact(memtend):
    store, dice = Store.create(memtend.home), random.Random(2026)
    manage_corpus.ensure(store, "team", None)
    protected, sizes = {}, []
    with store.write() as tx:
        for day in range(365):
            tx.now += timedelta(days=1)
            new = [
                memory(
                    new_id(),
                    f"Note {n} of day {day}.",
                    priority=dice.choices(["info", "preference", "constraint"], [50, 49, 1])[0],
                    renewed_at=tx.now,
                )
                for n in range(dice.randint(4, 12))
            ]
            protected |= {m.id: m for m in new if m.protected}
            learnt = [
                Step(changes=(Change(operation="create", after=m, reason="New."),)) for m in new
            ]
            forgotten, _ = forget.due_steps(tx, "team", POLICY, tx.now)
            outcome = ManualRun("team", "test", "pipeline").apply(
                tx, learnt + forgotten, approved=False
            )
            assert not outcome.held_because
            sizes.append(tx.value("SELECT count(*) FROM store.memories") - len(protected))

        assert len(protected) > 10
        assert memories.by_id(tx, protected) == protected
        assert audit.first_break(tx) is None
    # Of some 2,900 learnt, the last quarter holds no more than the second, give or take.
    assert mean(sizes[-90:]) < 1.1 * mean(sizes[90:180])
    assert 200 < min(sizes[90:]) <= max(sizes) < 400
