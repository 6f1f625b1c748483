"""Erasure: removing a person, a conversation or a corpus, down to the bytes."""

import shutil
from collections import Counter
from collections.abc import Collection, Sequence

from memtend.actions.backups.receipts import code_of
from memtend.actions.manual_run import ManualRun
from memtend.errors import InputError, MemtendError
from memtend.home import Home
from memtend.pipeline.publish import compact, publish
from memtend.publish import analysts, compaction
from memtend.rules.erasure import is_worded_by, without_trace
from memtend.schemas.erasure import Erasure, ErasureStatus, Preview, ProtectedLoss, Receipt, Target
from memtend.schemas.memory import Memory, new_id
from memtend.schemas.plan import Change, Operation, Step
from memtend.store.database import Store, Transaction
from memtend.store.queries import history
from memtend.store.tables import corpora, erasures, memories, requests, tombstones

_CHECKED = (
    "No row of the store still carries the keyed hash of what was erased.",
    "The store was copied into a new file, and scratch copies were removed.",
    "The analysts' copy and the recall indexes were rewritten, and hold none of the memories.",
)
_OUT_OF_REACH = (
    "The source logs, exports and reports, and whatever agents have already been given.",
    "Backups of this home, copies of warehouse.duckdb, and the disk's own free blocks.",
    "Redacted text that a model's provider has kept, if the `llm` engine was used.",
    "What other people said about this person in conversations of their own.",
)


def preview(home: Home, target: Target, name: str, corpus: str | None) -> Preview:
    # A reading transaction is never committed.
    with Store(home).read() as tx:
        erasure, changes = _delete_rows(tx, _request(tx, target, name, corpus, "preview"))
    protected = (
        ProtectedLoss(
            id=old.id, corpus=old.corpus, text=old.text, becomes=new.text if new else None
        )
        for old, new in ((change.before, change.after) for change in changes)
        if old and old.protected and not (new and new.text == old.text)
    )
    return Preview(target=target, removed=erasure.removed, protected=tuple(protected))


def request(home: Home, target: Target, name: str, corpus: str | None, actor: str) -> str:
    """Record the request, with a keyed hash in place of the name, and return its id.

    The rows go in the same transaction, so nothing that is recorded as erased is ever served.
    """
    with Store(home).write() as tx:
        erasure = _request(tx, target, name, corpus, actor)
        _record(tx, erasure)
    return erasure.id


def erase_subject(
    home: Home, subject: str, names: Sequence[str | None], actor: str, idempotency_key: str | None
) -> Receipt:
    """One request for each of these corpora, and one receipt. None stands for every corpus."""
    ids = []
    with Store(home).write() as tx:
        for name in names:
            erasure = _request(tx, Target.SUBJECT, subject, name, actor)
            if idempotency_key:
                asked = repr((actor, subject, name, idempotency_key))
                erasure = erasure.but(id=_id_of_request(tx, asked))
            if not erasures.is_recorded(tx, erasure.id):
                _record(tx, erasure)
            ids.append(erasure.id)
    receipts = [carry_out(home, erasure_id) for erasure_id in ids]
    removed = sum((Counter(receipt.removed) for receipt in receipts), Counter[str]())
    codes = tuple(code for receipt in receipts for code in receipt.codes)
    return receipts[0].but(removed=dict(removed), codes=codes)


def _id_of_request(tx: Transaction, asked: str) -> str:
    """A retry gets the same id. A key that is used again long afterwards is a new request."""
    erasure_id, since = tx.home.keyed("erasure", asked), tx.now - requests.REMEMBERED_FOR
    while (
        erasures.is_recorded(tx, erasure_id) and erasures.get(tx, erasure_id).requested_at < since
    ):
        erasure_id = tx.home.keyed("erasure", erasure_id)
    return erasure_id


def request_again(home: Home, past: Sequence[Erasure]) -> None:
    """Record, in a restored home, the erasures that it lacks. They have digests, but no traces."""
    with Store(home).write() as tx:
        lacking = {each.id: each for each in past if not erasures.is_recorded(tx, each.id)}
        wanted = {each.digest for each in lacking.values() if each.digest}
        hashes = erasures.every_hash(tx) if wanted else ()
        traces = {
            d: trace for trace in hashes if (d := tombstones.digest_of(home, trace)) in wanted
        }
        for erasure in sorted(lacking.values(), key=lambda each: each.requested_at):
            corpus = corpora.find(tx, erasure.corpus or "")
            if erasure.digest:
                # With nothing of theirs stored, it still leaves its tombstone.
                _record(tx, erasure.but(trace=traces.get(erasure.digest) or new_id()))
            elif corpus and corpus.created_at <= erasure.requested_at:
                _record(tx, erasure)


def carry_out(home: Home, erasure_id: str) -> Receipt:
    """All requests that wait share one rewrite, so an earlier call may have done this one's."""
    with home.lock("erase"):
        with Store(home).read() as tx:
            erasure = erasures.get(tx, erasure_id)
        if erasure.status is ErasureStatus.DONE:
            return _receipt(home, erasure)
        return next(each for each in _finish_all(home) if each.request_id == erasure_id)


def finish_pending(home: Home) -> list[Receipt]:
    if not home.erasing.exists():
        return []
    with home.lock("erase"):
        return _finish_all(home)


def _finish_all(home: Home) -> list[Receipt]:
    """Each phase can be repeated, so this also finishes erasures that crashed."""
    store = Store(home)
    with store.write() as tx:
        # Format 1 recorded a request before it deleted anything.
        pending = [
            _delete_rows(tx, each)[0] if each.status is ErasureStatus.REQUESTED else each
            for each in erasures.unfinished(tx)
        ]
    if pending:
        _replace_files(store, pending)
    with store.write(published=False) as tx:
        for erasure in pending:
            erasures.save(tx, erasure.but(status=ErasureStatus.DONE, trace=None))
    with store.read() as tx:
        if not erasures.unfinished(tx):
            home.erasing.unlink(missing_ok=True)
    return [_receipt(home, erasure) for erasure in pending]


def _receipt(home: Home, erasure: Erasure) -> Receipt:
    # Format 1 kept no digest.
    can_be_repeated = erasure.digest or erasure.target is Target.CORPUS
    return Receipt(
        request_id=erasure.id,
        target=erasure.target,
        requested_at=erasure.requested_at,
        removed=erasure.removed,
        checked=_CHECKED,
        out_of_reach=_OUT_OF_REACH,
        codes=(code_of(home, erasure),) if can_be_repeated else (),
    )


def _request(tx: Transaction, target: Target, name: str, corpus: str | None, actor: str) -> Erasure:
    if not name.strip():
        raise InputError(f"The {target} to erase is empty.")
    if corpus is not None:
        corpora.get(tx, corpus)
    traces = {Target.SUBJECT: tx.home.subject_hash, Target.CONVERSATION: tx.home.conversation_hash}
    trace = traces[target](name) if target in traces else None
    return Erasure(
        id=new_id(),
        target=target,
        corpus=corpus,
        trace=trace,
        digest=trace and tombstones.digest_of(tx.home, trace),
        actor=actor,
        requested_at=tx.now,
    )


def _record(tx: Transaction, erasure: Erasure) -> None:
    tx.home.erasing.touch()
    tombstones.add(tx, erasure)
    _delete_rows(tx, erasure)


def _delete_rows(tx: Transaction, erasure: Erasure) -> tuple[Erasure, list[Change]]:
    removed, made = Counter[str](), list[Change]()
    for name in [c.name for c in corpora.every(tx) if erasure.corpus in (None, c.name)]:
        trace = erasure.trace
        cited = erasures.memories_citing(tx, name, trace) if trace else memories.of_corpus(tx, name)
        changes = [_without(tx, memory, erasure) for memory in cited]
        if changes:
            ManualRun(name, "erase", erasure.actor).apply(tx, [Step(changes=(c,)) for c in changes])
        gone = [change.memory.id for change in changes if change.after is None]
        reworded = [
            c.after.id for c in changes if c.before and c.after and c.after.text != c.before.text
        ]
        removed["memories"] += len(gone)
        removed["wordings of other memories"] += len(reworded)
        removed["sources of other memories"] += len(changes) - len(gone) - len(reworded)
        made += changes
        if not trace:
            tx.withdraw_corpus(name)
            removed.update(erasures.purge_corpus(tx, name))
            continue
        former = erasures.former_memories_citing(tx, name, trace)
        removed.update(erasures.purge(tx, name, trace, {*gone, *former}, reworded))
        if tables := erasures.tables_holding(tx, name, trace):
            raise MemtendError(f"Erasure stopped: it would leave rows in {', '.join(tables)}.")
    erased = tuple(change.memory.id for change in made if change.after is None)
    done = erasure.but(status=ErasureStatus.DELETED, removed=dict(+removed), memory_ids=erased)
    erasures.save(tx, done)
    return done, made


def _without(tx: Transaction, memory: Memory, erasure: Erasure) -> Change:
    after = None
    if trace := erasure.trace:
        may_go_back = memory.metadata or is_worded_by(memory, trace)
        past = history.images_behind(tx, memory.id) if may_go_back else []
        after = without_trace(memory, trace, past)
    reason = f"Erasure request {erasure.id}."
    return Change(operation=Operation.ERASE, before=memory, after=after, reason=reason)


def _replace_files(store: Store, pending: Collection[Erasure]) -> None:
    home = store.home
    store.rewrite()
    # Only now, since a copy of the old file has its deleted bytes too.
    store.remove_scratch_copies(in_use_too=True)
    for folder in (home.folder(str(e.corpus)) for e in pending if e.target is Target.CORPUS):
        if folder.exists():
            shutil.rmtree(folder)
    publish(home)
    compact(home, tolerated=0)

    erased = {memory_id for erasure in pending for memory_id in erasure.memory_ids}
    with store.read() as tx:
        # A later conversation may have taught a pattern again, under the id that it always has.
        ids = erased - memories.by_id(tx, erased).keys()
    if analysts.shows_any(home, ids) or compaction.holds_any(home, ids):
        raise MemtendError("Erased memories are still published. The next command tries again.")
