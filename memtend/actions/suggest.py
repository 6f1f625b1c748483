"""An agent's suggestion: a proposed memory, which no agent sees until it is let through."""

from datetime import timedelta

from memtend.actions.manual_run import ManualRun
from memtend.actions.record_intake import record_intake, steps_to_add
from memtend.errors import NotFoundError, TooManySuggestionsError
from memtend.home import Home
from memtend.rules import marks
from memtend.rules.corpus_gates import require_enabled
from memtend.rules.merging import joined
from memtend.schemas.base import storable
from memtend.schemas.live import Suggestion
from memtend.schemas.memory import (
    MAX_LABEL_CHARS,
    Memory,
    Source,
    Status,
)
from memtend.schemas.plan import Change, Operation
from memtend.schemas.requests import NewMemory
from memtend.store.database import Store, Transaction
from memtend.store.tables import corpora, memories, suggestions
from memtend.store.tables.reviews import Dismissed
from memtend.store.tables.tombstones import Tombstones

__all__ = ["Suggestion", "TooManySuggestionsError", "replacement", "suggest"]


def suggest(
    home: Home, corpus: str, note: NewMemory, actor: str, replaces: str | None
) -> Suggestion:
    """An update is a proposed memory too, so that erasure finds its words by their citation."""
    rule = home.policy(corpus).suggestions
    new = record_intake(home, corpus).noted(note, Status.PROPOSED)
    with Store(home).write() as tx:
        require_enabled(corpora.get(tx, corpus))
        reason = f"Suggested by {actor}."
        if replaces is not None:
            old = _replaceable(tx, replaces, new)
            new = new.but(kind=old.kind, scope=old.scope, project=old.project, tech=old.tech)
            # Only a person may put it in the other's place. The judge takes it as a newcomer.
            new = new.but(derived_from=(old.id,) if rule.review else ())
            reason = f"Suggested by {actor} in place of {old.id}."
        if _is_kept_out(tx, new):
            return Suggestion(outcome="declined", text=new.text)
        if twin := _twin(tx, new):
            waits = twin.status is Status.PROPOSED
            return Suggestion(
                outcome="proposed" if waits else "known", text=twin.text, memory_id=twin.id
            )
        whose, since = home.subject_hash(note.subject), tx.now - timedelta(hours=1)
        if suggestions.made_since(tx, corpus, actor, whose, since) >= rule.per_hour:
            raise TooManySuggestionsError(
                f"{actor} has made {rule.per_hour} suggestions in the last hour. Try again later, "
                "or raise suggestions.per_hour."
            )
        steps = steps_to_add(tx, corpus, [new], reason)
        ManualRun(corpus, suggestions.FLOW, actor).apply(
            tx, (step if rule.review else step.but(question=None) for step in steps)
        )
    return Suggestion(outcome="proposed", text=new.text, memory_id=new.id)


def replacement(tx: Transaction, suggested: Memory, reason: str) -> tuple[Change, ...]:
    """What approving an update does. Nothing if it is none, or if its memory has gone."""
    is_update = suggested.source is Source.AGENT and suggested.derived_from
    if not is_update or not (found := memories.by_id(tx, suggested.derived_from)):
        return ()
    [old] = found.values()
    after = old.but(
        text=suggested.text,
        citations=joined(old.citations + suggested.citations),
        created_at=suggested.created_at,
        renewed_at=tx.now,
    )
    return (
        Change(operation=Operation.MERGE, before=old, after=after, reason=reason),
        Change(operation=Operation.MERGE, before=suggested, reason=reason),
    )


def _replaceable(tx: Transaction, memory_id: str, new: Memory) -> Memory:
    old = memories.by_id(tx, [storable(memory_id)]).get(memory_id)
    # Another subject's memory is answered like one that does not exist.
    if not old or (old.corpus, old.subject, old.status) != (new.corpus, new.subject, Status.ACTIVE):
        raise NotFoundError(
            f"There is no memory {memory_id[:MAX_LABEL_CHARS]!r} that this caller may update. "
            "Leave out `replaces` to suggest a new one."
        )
    return old


def _is_kept_out(tx: Transaction, new: Memory) -> bool:
    tombstones, dismissed = Tombstones(tx, new.corpus), Dismissed(tx, new.corpus)
    erased = any(tombstones.cover(c.subject_hash, new.created_at) for c in new.citations)
    return erased or any(mark in dismissed for mark in marks.learning(new))


def _twin(tx: Transaction, new: Memory) -> Memory | None:
    namesakes = memories.namesakes(tx, new.corpus, [new])
    return next((memory for memory in namesakes if memory.project == new.project), None)
