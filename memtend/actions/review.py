"""Settling the review queue."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memtend.actions import edit, saved_plans, suggest
from memtend.actions.ids import only_match
from memtend.actions.manual_run import ManualRun
from memtend.actions.record_intake import checked_text, record_intake
from memtend.actions.review_items import ReviewItem, items_of
from memtend.errors import InputError
from memtend.home import Home
from memtend.rules import marks
from memtend.rules.cautions import has_expired
from memtend.rules.merging import absorb, worded_by_a_person
from memtend.rules.time.endings import ended, keeping_the_rest
from memtend.schemas.base import Frozen
from memtend.schemas.memory import Memory, Priority, Source, Status
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import Review, ReviewKind, ReviewQuestion, ReviewStatus
from memtend.schemas.run import RunSummary
from memtend.store.database import Store, Transaction
from memtend.store.tables import corpora, memories, reviews, runs


def queue(
    home: Home, corpus: str | None = None, kind: ReviewKind | None = None
) -> list[ReviewItem]:
    with Store(home).read() as tx:
        if corpus is not None:
            corpora.get(tx, corpus)
        return items_of(tx, [r for r in reviews.queue(tx, corpus) if kind in (None, r.kind)])


class _NeedsACloserLookError(InputError):
    """An answer that may be a slip. Among many, this review is passed over."""

    def __init__(self, review: Review, why: str) -> None:
        super().__init__(f"Review {review.id} stays open: {why}")


@dataclass
class ReviewSession:
    """One person's answers, which make one run in each corpus, so that one undo takes them back."""

    actor: str
    # They accept an update that overwrites a wording that its author never saw.
    confirmed: bool = False
    # The audit log's newest entry when they looked.
    seen: int | None = None
    _runs: dict[str, ManualRun] = field(default_factory=dict)
    _notes: list[str] = field(default_factory=list)

    def item(self, tx: Transaction, review_id: str) -> ReviewItem:
        [item] = items_of(tx, [_open(tx, review_id)])
        edit.require_unchanged(tx, [memory.id for memory in item.memories], self.seen)
        return item

    def warn(self, item: ReviewItem, answer: str) -> None:
        self._notes += item.cautions[answer]

    def settle(
        self, tx: Transaction, review: Review, answer: ReviewStatus, step: Step, *more: Step
    ) -> RunSummary:
        run = self._runs.setdefault(review.corpus, ManualRun(review.corpus, "review", self.actor))
        run.apply(tx, [step.but(settles={review.id: answer}), *more])
        return run.summary(tx).but(notes=tuple(dict.fromkeys(self._notes)))


ReviewAnswer = Callable[[Transaction, str, ReviewSession], RunSummary]


class Settlement(Frozen):
    settled: int
    runs: tuple[RunSummary, ...]
    passed_over: tuple[str, ...] = ()


def settle_each(
    home: Home, review_ids: Sequence[str], answer: ReviewAnswer, session: ReviewSession
) -> Settlement:
    """All or none, apart from those that lapse through an earlier answer or need a closer look."""
    made, passed_over = [], []
    with Store(home).write() as tx:
        for review_id in review_ids:
            _open(tx, review_id)
        for review_id in (i for i in review_ids if reviews.get(tx, i).status is ReviewStatus.OPEN):
            try:
                made.append(answer(tx, review_id, session))
            except _NeedsACloserLookError as doubt:
                if len(review_ids) == 1:
                    raise
                passed_over.append(str(doubt))
    latest = {run.run_id: run for run in made}
    return Settlement(
        settled=len(made), runs=tuple(latest.values()), passed_over=tuple(passed_over)
    )


def approve(tx: Transaction, review_id: str, session: ReviewSession) -> RunSummary:
    item = session.item(tx, review_id)
    review = item.review
    if review.kind is ReviewKind.HELD_PLAN:
        return saved_plans.apply_saved(tx, review.run_id, session.actor)
    if review.kind is ReviewKind.CONFLICT:
        raise InputError(f"{review_id} is a conflict. Settle it with `memtend review resolve`.")
    if item.obstacle:
        is_core = review.kind is ReviewKind.CORE
        way_out = f"Settle {item.conflicts[0]} first" if is_core else "Reject it"
        raise _NeedsACloserLookError(review, f"{item.obstacle}. {way_out}.")
    if item.is_overtaken and not session.confirmed:
        cautions = " ".join(item.cautions["approve"])
        why = f"it needs a closer look. {cautions} If that is meant, add --yes."
        raise _NeedsACloserLookError(review, why)
    session.warn(item, "approve")
    changes = _approval(tx, item, f"A person approved the {review.kind} review {review_id}.")
    return session.settle(tx, review, ReviewStatus.APPROVED, Step(changes=changes))


def reject(tx: Transaction, review_id: str, session: ReviewSession) -> RunSummary:
    """Rejecting a conflict says that it is none: both memories stay."""
    item = session.item(tx, review_id)
    review, step = item.review, Step()
    if review.kind is ReviewKind.HELD_PLAN:
        return saved_plans.reject_held(tx, review.run_id)
    if review.kind.admits:
        reason = f"A person rejected the {review.kind} review {review_id}."
        change = Change(operation=Operation.DELETE, before=item.asked_about, reason=reason)
        # Another engine would word it otherwise. A promotion's messages are its sources' too.
        reread = marks.rereading(item.asked_about) if review.kind is ReviewKind.RISK else ()
        step = Step(changes=(change,), dismisses=(*marks.learning(item.asked_about), *reread))
    return session.settle(tx, review, ReviewStatus.REJECTED, step)


def keep(tx: Transaction, review_id: str, choice: str, session: ReviewSession) -> RunSummary:
    """Resolve a conflict. The choice is a memory's id, `newer`, `older` or `both`."""
    item = _conflict(tx, review_id, session)
    if choice == "both":
        return session.settle(tx, item.review, ReviewStatus.RESOLVED, Step())
    kept, dropped = _chosen_first(item, choice)
    if dropped.protected and not kept.id.startswith(choice):
        why = "that would delete a protected memory. Keep one by its id."
        raise _NeedsACloserLookError(item.review, why)
    session.warn(item, f"keep {kept.id}")
    reason = f"A person resolved the conflict {review_id}."
    step = Step(
        changes=(Change(operation=Operation.DELETE, before=dropped, reason=reason),),
        # Only its messages are dismissed: if it is said anew, that is a new conflict.
        dismisses=tuple(marks.rereading(dropped)),
    )
    return session.settle(tx, item.review, ReviewStatus.RESOLVED, step)


def changed(
    tx: Transaction, review_id: str, session: ReviewSession, to: str = "newer"
) -> RunSummary:
    """Resolve a conflict as a change `to` a memory's id, or to `newer`. The other one ends."""
    item = _conflict(tx, review_id, session)
    review, (later, earlier) = item.review, _chosen_first(item, to)
    is_by_id = later.id.startswith(to)
    if not is_by_id and later.last_said_at == earlier.last_said_at:
        why = "both were said at once. Name the one that holds with --to."
        raise _NeedsACloserLookError(review, why)
    if not is_by_id and earlier.protected:
        why = "that would end a protected memory. Name the one that holds with --to."
        raise _NeedsACloserLookError(review, why)
    session.warn(item, f"changed {later.id}")
    reason = f"A person settled the conflict {review_id} as a change."
    after = ended(earlier, later)
    change = Change(operation=Operation.END, before=earlier, after=after, reason=reason)
    has_rest = review.proposal and earlier.created_at <= later.created_at
    rest = [keeping_the_rest(after, str(review.proposal), tx.home.memory_id)] if has_rest else []
    return session.settle(tx, review, ReviewStatus.RESOLVED, Step(changes=(change,)), *rest)


def reword(home: Home, review_id: str, text: str, session: ReviewSession) -> RunSummary:
    """Resolve a conflict with one new wording in place of both."""
    store = Store(home)
    with store.read() as tx:
        corpus = reviews.get(tx, review_id).corpus
    redacted = record_intake(home, corpus).text(checked_text(text))
    with store.write() as tx:
        item = _conflict(tx, review_id, session)
        session.warn(item, "reword")
        newer, older = item.memories
        after = _in_place_of_both(newer, older, redacted, tx.now)
        reason = f"A person reworded both sides of the conflict {review_id}."
        step = Step(
            changes=(
                Change(operation=Operation.MERGE, before=newer, after=after, reason=reason),
                Change(operation=Operation.MERGE, before=older, reason=reason),
            ),
            dismisses=tuple(marks.rereading(after)),
        )
        handed_on = _conflicts_handed_on(tx, older, after)
        run = session.settle(tx, item.review, ReviewStatus.RESOLVED, step, *handed_on)
    return run.but(notes=(*run.notes, *edit.redaction_notes(text, after)))


def _approval(tx: Transaction, item: ReviewItem, reason: str) -> tuple[Change, ...]:
    before, kind = item.asked_about, item.review.kind
    if item.replaced:
        update, removal = suggest.replacement(tx, before, reason)
        if before.pinned:
            # A person has reworded the suggestion.
            theirs = worded_by_a_person(item.replaced, before.text)
            update = update.but(after=update.memory.but(source=theirs.source))
        return update, removal
    if kind is ReviewKind.REWORDING:
        after = before.but(text=item.review.proposal)
    elif kind is ReviewKind.CORE:
        after = before if before.priority.is_core else before.but(priority=Priority.STRONG)
    else:
        after = before.but(status=Status.ACTIVE)
    after = after.but(renewed_at=tx.now)
    return (Change(operation=Operation.UPDATE, before=before, after=after, reason=reason),)


def _in_place_of_both(newer: Memory, older: Memory, text: str, now: datetime) -> Memory:
    memory = absorb(newer, [older], reworded=True).but(
        text=text, source=Source.USER, created_at=newer.created_at, renewed_at=now
    )
    return memory.but(expires_at=None) if has_expired(memory, now) else memory


def _conflicts_handed_on(tx: Transaction, gone: Memory, survivor: Memory) -> list[Step]:
    """Whatever disputed the side that goes now disputes the wording that took it in."""
    return [
        Step(
            question=ReviewQuestion(
                kind=ReviewKind.CONFLICT,
                memory_ids=(survivor.id, rival.id),
                texts=(survivor.text, rival.text),
                reason="One of them was at odds with a memory that the other has replaced.",
            )
        )
        for rival in memories.by_id(tx, _rivals(tx, gone)).values()
        if rival.id != survivor.id
    ]


def _rivals(tx: Transaction, memory: Memory) -> Iterator[str]:
    for review in reviews.open_about(tx, [memory.id]):
        if review.kind is ReviewKind.CONFLICT:
            yield from (i for i in review.memory_ids if i != memory.id)


def _open(tx: Transaction, review_id: str) -> Review:
    review = reviews.get(tx, review_id)
    if review.status is ReviewStatus.OPEN:
        return review
    by = f", through {runs.get(tx, review.settled_in).actor}" if review.settled_in else ""
    raise InputError(f"Review {review_id} is no longer open: it is {review.status}{by}.")


def _conflict(tx: Transaction, review_id: str, session: ReviewSession) -> ReviewItem:
    item = session.item(tx, review_id)
    if item.review.kind is not ReviewKind.CONFLICT:
        raise InputError(f"{review_id} is not a conflict. Approve or reject it.")
    return item


def _chosen_first(item: ReviewItem, choice: str) -> tuple[Memory, Memory]:
    newer, older = item.memories
    named = only_match(choice, [newer.id, older.id])
    if named in ("newer", newer.id):
        return newer, older
    if named in ("older", older.id):
        return older, newer
    raise InputError(f"Choose {newer.id}, {older.id}, newer or older; not {choice!r}.")
