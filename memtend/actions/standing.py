"""How one memory stands: whether agents get it, what is asked about it, and where it went."""

from datetime import datetime

from memtend.actions.edit import MemoryHistory
from memtend.home import Home
from memtend.rules.cautions import has_expired
from memtend.schemas.base import Frozen
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import Memory, Status
from memtend.schemas.plan import Operation
from memtend.schemas.review import Review, ReviewKind
from memtend.store.database import Store
from memtend.store.queries import browsing, history
from memtend.store.tables import corpora, reviews


class Standing(Frozen):
    # A sentence on whether agents get it.
    served: str
    reviews: tuple[Review, ...] = ()
    # The memory that it was merged into.
    survivor: str | None = None


def standing_of(home: Home, past: MemoryHistory) -> Standing:
    memory, last = past.memory, past.history[-1]
    with Store(home).read() as tx:
        if not memory:
            is_merged = last.operation is Operation.MERGE
            survivor = history.survivor_of(tx, last.step) if is_merged else None
            return Standing(served="Not given to agents: it has been removed.", survivor=survivor)
        asked = reviews.open_about(tx, [memory.id])
        if why := _why_withheld(memory, corpora.get(tx, memory.corpus), tx.now):
            return Standing(served=f"Not given to agents: {why}.", reviews=tuple(asked))
        how = _how_served(memory, in_profile=browsing.is_in_profile(tx, memory.id))
    is_disputed = any(review.kind is ReviewKind.CONFLICT for review in asked)
    served = f"Given to agents {how}{', marked as disputed' if is_disputed else ''}."
    return Standing(served=served, reviews=tuple(asked))


def _why_withheld(memory: Memory, corpus: Corpus, now: datetime) -> str | None:
    if not corpus.enabled:
        return "its corpus is disabled"
    if memory.status is Status.PROPOSED:
        return "it has not been approved"
    return "its expiry date has passed" if has_expired(memory, now) else None


def _how_served(memory: Memory, *, in_profile: bool) -> str:
    if memory.valid_to:
        return "only as history"
    if memory.priority.is_core:
        return f"in every prompt{' for its subject' if memory.subject else ''}, as part of the core"
    profile = "in its subject's profile while there is room, and " if in_profile else ""
    return f"{profile}when a search finds it"
