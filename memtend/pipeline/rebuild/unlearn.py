"""Unlearn: making a scratch copy as if what can be read again had never been learnt from."""

from collections import Counter

from memtend.pipeline.extract.reading import Selection
from memtend.pipeline.rebuild.rereading import read_again
from memtend.pipeline.runs.run import Run
from memtend.rules.rebuilding.staying import PeoplesDecisions, staying
from memtend.schemas.counts import Unlearnt
from memtend.schemas.memory import Memory, new_id
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.rebuild import Coverage, Stay, Unread
from memtend.store.apply import apply
from memtend.store.database import Transaction
from memtend.store.tables import memories, rebuilds
from memtend.store.tables.reviews import Dismissed

_NOT_FOUND = "it is not in the sources as it was first read, and no transcript is kept"


def unlearn(run: Run, selection: Selection) -> Unlearnt:
    """Only messages that were learnt from are due afterwards, so applying moves no watermark."""
    assert run.is_dry, "a rebuild works on a scratch copy"
    name = run.corpus.name
    found = read_again(run, selection)
    readable = found.in_sources | found.in_transcripts
    with run.store.write() as tx:
        others = rebuilds.narrow_to(tx, name, readable)
        removed, stays = _remove_memories(run, tx, readable)
    coverage = Coverage(
        from_sources=len(found.in_sources),
        from_transcripts=len(found.in_transcripts),
        new=len(set(others) - found.copies),
        unread=tuple(Unread(id=each, reason=_NOT_FOUND) for each in found.missing),
        staying=dict(Counter(stays.values())),
    )
    run.report.note_coverage(coverage)
    return Unlearnt(conversations=len(readable), unread=len(coverage.unread), memories=removed)


def decisions_in(tx: Transaction, name: str) -> PeoplesDecisions:
    return PeoplesDecisions(rebuilds.touched_by_people(tx, name), Dismissed(tx, name))


def _remove_memories(run: Run, tx: Transaction, readable: set[str]) -> tuple[int, dict[str, Stay]]:
    name, guard = run.corpus.name, run.policy.loss_guard
    # Suggestions wait for a real run. They go under another id, which compare does not look at.
    suggestions = tuple(map(_removal, memories.suggested(tx, name)))
    apply(tx, run.plan().but(run_id=new_id(), steps=suggestions), guard, approved=True)

    stored, decisions = memories.of_corpus(tx, name), decisions_in(tx, name)
    stays = staying(stored, decisions, set(memories.disputed(tx, name)), readable)
    removals = [_removal(memory) for memory in stored if memory.id not in stays]
    closing = Step(dismisses=tuple(decisions.closed_messages(stored)))
    apply(tx, run.plan().but(steps=(*removals, closing)), guard, approved=True)
    return len(removals), stays


def _removal(memory: Memory) -> Step:
    change = Change(operation=Operation.DELETE, before=memory, reason="To be learnt again.")
    return Step(changes=(change,))
