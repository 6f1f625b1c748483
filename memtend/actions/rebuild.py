"""Around a rebuild's flow: its estimate, recall as its plan would leave it, and dropping it."""

from memtend.actions.estimate import estimate_due
from memtend.actions.saved_plans import apply_saved
from memtend.errors import InputError
from memtend.home import Home
from memtend.pipeline.extract.reading import Selection
from memtend.pipeline.indexing import unpublished_index
from memtend.pipeline.rebuild.unlearn import unlearn
from memtend.pipeline.runs.report import RunReport
from memtend.pipeline.runs.run import Resources, Run
from memtend.recall.index import Index
from memtend.schemas.memory import new_id
from memtend.schemas.run import Estimate
from memtend.sources.connectors.urls import BlockReader
from memtend.store.database import Store
from memtend.store.tables import corpora, rebuilds


def estimate_rebuild(
    home: Home, name: str, selection: Selection, blocks: BlockReader | None
) -> tuple[Estimate, RunReport]:
    store, policy, report = Store(home), home.policy(name), RunReport()
    with store.read() as tx:
        corpus = corpora.get(tx, name)
    with store.scratch_copy() as scratch:
        lent = Resources(read_block=blocks)
        unlearn(Run(new_id(), corpus, policy, True, scratch, store, lent, report), selection)
        return estimate_due(scratch, corpus, policy), report


def indexes_before_and_after(home: Home, name: str, run_id: str) -> tuple[Index, Index]:
    """What agents are served from, and what they would be once the run's plan is applied."""
    with Store(home).scratch_copy() as scratch:
        before = unpublished_index(scratch, name)
        with scratch.write() as tx:
            apply_saved(tx, run_id, "preview")
        return before, unpublished_index(scratch, name)


def drop(home: Home, name: str) -> list[str]:
    with Store(home).write() as tx:
        corpora.get(tx, name)
        if dropped := rebuilds.drop_waiting(tx, name):
            return dropped
    raise InputError(f"No rebuild of {name} is waiting. `memtend undo` reverses an applied one.")
