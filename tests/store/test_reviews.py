"""When applying a plan has to look at the reviews."""

from memtend.actions.manual_run import ManualRun
from memtend.schemas.plan import Change, Step
from memtend.store.database import Store
from memtend.store.tables import memories
from tests.support.memories import memory
from tests.support.queues import consolidated, dispute, open_reviews

FAST, SLOW = "The kiln cools in 2 hours.", "The kiln cools in 9 hours."


def creation(new):
    return [Step(changes=[Change(operation="create", after=new, reason="New.")])]


def test_a_client_s_new_memory_costs_no_query_about_reviews(memtend):
    memtend.load([FAST])
    with Store(memtend.home).write() as tx:
        for table in ("reviews", "answers", "former_uses"):
            tx.execute(f"DROP TABLE store.{table}")
        ManualRun("team", "remember", "agent").apply(tx, creation(memory("new", SLOW)))
        assert memories.get(tx, "new").text == SLOW


def test_a_memory_that_is_learnt_again_under_its_id_is_disputed_again(memtend):
    memtend.load([FAST])
    learning = creation(memory("learnt", SLOW))
    learnt_in = consolidated(memtend, lambda _: learning)
    dispute(memtend, (FAST, SLOW))
    memtend("undo", learnt_in)
    assert not open_reviews(memtend)
    consolidated(memtend, lambda _: learning)
    assert open_reviews(memtend).keys() == {frozenset((FAST, SLOW))}
