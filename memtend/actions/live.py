"""An application's writes to one subject's memories, which can be recalled when they return.

Writes that arrive together share one transaction and one segment. Each is still a run of its own.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from memtend.actions.edit import deletion
from memtend.actions.owned import owned
from memtend.actions.record_intake import RecordIntake
from memtend.errors import GateError, InputError, MemtendError, NotFoundError, OvertakenError
from memtend.home import Home
from memtend.models.files import ENCODER
from memtend.models.transformer import transformer
from memtend.pipeline.indexing import published_at_once
from memtend.pipeline.runs import embedding
from memtend.rules import marks
from memtend.rules.corpus_gates import require_enabled
from memtend.rules.merging import confirm, labelled_too, wording
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import REMEMBERED, Memory, Status, new_id
from memtend.schemas.plan import Change, Operation, Plan, Step
from memtend.schemas.policy import Privacy
from memtend.schemas.requests import NewMemory
from memtend.schemas.vectors import Vectors
from memtend.store.apply import apply
from memtend.store.database import Store, Transaction
from memtend.store.tables import corpora, memories, profiles, requests, vectors

# More evidence would change nothing but the size of each audit entry.
_MOST_EVIDENCE = 50


@dataclass(eq=False)
class Write:
    """With a note alone it remembers, with an id alone it deletes, and with both it updates."""

    subject: str
    actor: str
    note: NewMemory | None = None
    memory_id: str | None = None
    idempotency_key: str | None = None
    run_id: str = field(default_factory=new_id)
    # Whether an update takes the note's `expires_at`, even if that is None.
    sets_expiry: bool = False

    @property
    def flow(self) -> str:
        return "remember" if self.memory_id is None else "update" if self.note else "delete"


Outcomes = dict[Write, Memory | MemtendError]


def write_all(home: Home, corpus: Corpus, writes: Sequence[Write]) -> list[Memory | MemtendError]:
    """What came of each. It raises OvertakenError, and writes nothing, if `corpus` is outdated."""
    intake, model = RecordIntake(home, corpus), home.policy(corpus.name).embedding.model
    outcomes: Outcomes = {}
    said: dict[Write, Memory] = {}
    for write in writes:
        try:
            if write.note:
                said[write] = intake.noted(write.note, Status.ACTIVE)
        except InputError as error:
            outcomes[write] = error
    if len(outcomes) == len(writes):
        return list(outcomes.values())
    texts = list({memory.text for memory in said.values()})
    for needed in {model, ENCODER} if texts else ():
        transformer(needed)  # Loading can take long, so it is done before the store is held.

    with ThreadPoolExecutor(1) as beside, published_at_once(Store(home), corpus.name, model) as tx:
        embedded = beside.submit(_vectors_and_scores, texts, model)
        if corpora.get(tx, corpus.name) != corpus:
            raise OvertakenError
        require_enabled(corpus)
        if corpus.privacy is not Privacy.PERSONAL:
            raise GateError(f"{corpus.name} has been made anew, as a shared corpus. Try again.")
        worded = _apply_all(tx, corpus.name, writes, said, outcomes)
        by_text, scores = embedded.result()
        vectors.add(tx, corpus.name, model, {i: by_text[text] for i, text in worded.items()})
        profiles.add(tx, corpus.name, {i: scores[text] for i, text in worded.items()})
    return [outcomes[write] for write in writes]


def _vectors_and_scores(
    texts: Sequence[str], model: str
) -> tuple[dict[str, Vectors], dict[str, float]]:
    by_text = embedding.vectors_of(texts, model)
    return by_text, embedding.scores_of(texts, by_text, model)


def _apply_all(
    tx: Transaction,
    corpus: str,
    writes: Sequence[Write],
    said: dict[Write, Memory],
    outcomes: Outcomes,
) -> dict[str, str]:
    """Fill in the outcomes, and return the new texts by their memory's id."""
    keys = {w: _request_key(tx, corpus, w) for w in writes if w not in outcomes}
    done = requests.carried_out(tx, [key for key in keys.values() if key])
    first = {key: write for write, key in reversed(keys.items()) if key}
    fresh = [
        write
        for write, key in keys.items()
        if key not in done and first.get(key or "", write) is write
    ]

    changes = _remember(tx, corpus, {w: said[w] for w in fresh if w.memory_id is None}, outcomes)
    for write in (write for write in fresh if write.memory_id is not None):
        try:
            step = _step_for(tx, corpus, write, said.get(write))
        except (NotFoundError, GateError) as error:
            outcomes[write] = error
        else:
            outcomes[write] = step.changes[0].memory
            changes += _apply(tx, corpus, {write: step})
    made = (w for w in fresh if isinstance(outcomes[w], Memory))
    requests.record(tx, corpus, [(w.run_id, w.flow, w.actor, keys[w]) for w in made])
    for write, key in keys.items():
        if key and write not in outcomes:
            outcomes[write] = _as_before(done[key]) if key in done else outcomes[first[key]]

    worded: dict[str, str | None] = {}
    for change in changes:
        old, new = (image.text if image else None for image in (change.before, change.after))
        if new != old:
            worded[change.memory.id] = new
    return {memory_id: text for memory_id, text in worded.items() if text}


def _remember(
    tx: Transaction, corpus: str, said: dict[Write, Memory], outcomes: Outcomes
) -> list[Change]:
    if not said:
        return []
    known = {_meaning(m): m for m in memories.standing_like(tx, corpus, said.values())}
    steps = {}
    for write, new in said.items():
        # Each call is one piece of evidence, as a conversation is.
        cited = new.citations[0].but(conversation_key=f"{write.run_id}{REMEMBERED}")
        new, twin = new.but(citations=(cited,)), known.get(_meaning(new))
        after = _said_again(twin, new) if twin else new
        operation = Operation.CONFIRM if twin else Operation.CREATE
        change = Change(operation=operation, before=twin, after=after, reason="Remembered.")
        steps[write] = Step(changes=(change,))
        outcomes[write] = known[_meaning(new)] = after
    return _apply(tx, corpus, steps)


def _said_again(twin: Memory, new: Memory) -> Memory:
    if twin.evidence < _MOST_EVIDENCE:
        after = confirm(twin, [new])
    else:
        after = labelled_too(twin, [new]).but(renewed_at=new.renewed_at)
    later = twin.expires_at and new.expires_at and max(twin.expires_at, new.expires_at)
    return after if twin.protected else after.but(expires_at=later)


def _step_for(tx: Transaction, corpus: str, write: Write, new: Memory | None) -> Step:
    old = owned(tx, corpus, write.subject, str(write.memory_id))
    if old.protected:
        raise GateError("That memory is protected, so only an operator may change or delete it.")
    if not (new and write.note):
        # Unlike what an operator deletes, it is learnt again if its subject says it again.
        step = deletion(old, "Deleted by the application.")
        return step.but(dismisses=tuple(marks.rereading(old)))
    if not old.is_standing:
        raise GateError("That memory has ended or waits for review. Remember the new text instead.")
    after = old.but(text=new.text, renewed_at=tx.now)
    if write.sets_expiry:
        after = after.but(expires_at=new.expires_at)
    if write.note.metadata is not None:
        after = after.but(metadata=new.metadata, earlier_metadata=())
    change = Change(operation=Operation.UPDATE, before=old, after=after, reason="Corrected.")
    # The messages behind the old wording must not teach it again.
    return Step(changes=(change,), dismisses=tuple(marks.rereading(old)))


def _apply(tx: Transaction, corpus: str, steps: dict[Write, Step]) -> list[Change]:
    first = next(iter(steps))
    signed = tuple(step.but(run_id=w.run_id, actor=w.actor) for w, step in steps.items())
    plan = Plan(run_id=first.run_id, corpus=corpus, actor=first.actor, steps=signed)
    guard = tx.home.policy(corpus).loss_guard
    return apply(tx, plan, guard, approved=True, once=True).plan.changes


def _meaning(memory: Memory) -> tuple[str | None, ...]:
    return memory.subject, memory.project, wording(memory.text)


def _request_key(tx: Transaction, corpus: str, write: Write) -> str | None:
    """With the text in it, one key for two statements does not lose the second."""
    if not write.idempotency_key:
        return None
    what = (write.flow, write.memory_id, write.note and write.note.text, write.idempotency_key)
    return tx.home.keyed("request", repr((corpus, write.actor, write.subject, what)))


def _as_before(memory: Memory | None) -> Memory | MemtendError:
    return memory or NotFoundError("That request was carried out, and its memory has been erased.")
