"""Reviews and plans made directly, as a consolidation would leave them."""

from memtend.actions.manual_run import ManualRun
from memtend.pipeline.publish import publish
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import ReviewQuestion
from memtend.store.database import Store
from memtend.store.tables import memories, reviews


def question(kind, *about, **fields):
    asked = {"memory_ids": [m.id for m in about], "texts": [m.text for m in about]}
    return Step(question=ReviewQuestion(kind=kind, reason="They differ.", **asked | fields))


def merge(gone, survivor):
    why = {"operation": Operation.MERGE, "reason": "One restates the other."}
    return Step(
        changes=[Change(before=survivor, after=survivor, **why), Change(before=gone, **why)]
    )


def consolidated(product, steps_from, corpus="team", approved=True):
    """`steps_from` is given the corpus's memories by their texts. Returns the run's id."""
    run = ManualRun(corpus, "consolidate", "pipeline")
    with Store(product.home).write() as tx:
        stored = {memory.text: memory for memory in memories.of_corpus(tx, corpus)}
        run.apply(tx, steps_from(stored), approved=approved)
    publish(product.home)
    return run.run_id


def dispute(product, *pairs, corpus="team"):
    return consolidated(
        product, lambda by: [question("conflict", by[a], by[b]) for a, b in pairs], corpus
    )


def open_reviews(product, kind="conflict"):
    """The id of each open review, by the set of its memories' texts."""
    with Store(product.home).read() as tx:
        return {
            frozenset(m.text for m in memories.by_id(tx, review.memory_ids).values()): review.id
            for review in reviews.queue(tx)
            if review.kind == kind
        }
