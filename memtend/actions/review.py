"""Settling the review queue."""

from collections.abc import Callable, Mapping, Sequence

from memtend.actions import edit, saved_plans, suggest
from memtend.actions.ids import only_match
from memtend.actions.manual_run import ManualRun
from memtend.actions.record_intake import checked_text, record_intake
from memtend.errors import InputError
from memtend.home import Home
from memtend.rules import marks
from memtend.rules.merging import absorb
from memtend.rules.time.endings import ended, keeping_the_rest
from memtend.schemas.base import Frozen
from memtend.schemas.memory import Memory, Priority, Status
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.review import Review, ReviewKind, ReviewStatus
from memtend.schemas.run import RunSummary
from memtend.store.database import Store, Transaction
from memtend.store.tables import corpora, memories, plans, reviews


class ReviewItem(Frozen):
    """An open review, with what a person needs to see to settle it."""

    review: Review
    memories: tuple[Memory, ...]
    # What a held plan would do.
    changes: tuple[Change, ...] = ()


def queue(
    home: Home, corpus: str | None = None, kind: ReviewKind | None = None
) -> list[ReviewItem]:
    with Store(home).read() as tx:
        if corpus is not None:
            corpora.get(tx, corpus)
        waiting = [review for review in reviews.queue(tx, corpus) if kind in (None, review.kind)]
        found = memories.by_id(tx, {i for review in waiting for i in review.memory_ids})
        found |= memories.by_id(tx, {i for memory in found.values() for i in memory.derived_from})
        return [
            ReviewItem(
                review=review,
                memories=tuple(_newer_first(_concerned(review, found))),
                changes=tuple(_held_changes(tx, review)),
            )
            for review in waiting
        ]


class _NeedsACloserLookError(InputError):
    """An answer that may be a slip. Among many, this review is passed over."""


class ReviewSession:
    """One person's answers, which make one run in each corpus, so that one undo takes them back."""

    def __init__(self, actor: str) -> None:
        self.actor = actor
        self._runs: dict[str, ManualRun] = {}

    def settle(
        self, tx: Transaction, review: Review, answer: ReviewStatus, step: Step, *more: Step
    ) -> RunSummary:
        run = self._runs.setdefault(review.corpus, ManualRun(review.corpus, "review", self.actor))
        run.apply(tx, [step.but(settles={review.id: answer}), *more])
        return run.summary(tx)


ReviewAnswer = Callable[[Transaction, str, ReviewSession], RunSummary]


class Settlement(Frozen):
    settled: int
    runs: tuple[RunSummary, ...]
    passed_over: tuple[str, ...] = ()


def settle_each(
    home: Home, review_ids: Sequence[str], answer: ReviewAnswer, actor: str
) -> Settlement:
    """All or none, apart from those that lapse through an earlier answer or need a closer look."""
    session, runs, passed_over = ReviewSession(actor), [], []
    with Store(home).write() as tx:
        for review_id in review_ids:
            _open(tx, review_id)
        for review_id in (i for i in review_ids if reviews.get(tx, i).status is ReviewStatus.OPEN):
            try:
                runs.append(answer(tx, review_id, session))
            except _NeedsACloserLookError as doubt:
                if len(review_ids) == 1:
                    raise
                passed_over.append(str(doubt))
    latest = {run.run_id: run for run in runs}
    return Settlement(
        settled=len(runs), runs=tuple(latest.values()), passed_over=tuple(passed_over)
    )


def approve(tx: Transaction, review_id: str, session: ReviewSession) -> RunSummary:
    review, about = _open(tx, review_id)
    if review.kind is ReviewKind.HELD_PLAN:
        return saved_plans.apply_saved(tx, review.run_id, session.actor)
    if review.kind is ReviewKind.CONFLICT:
        raise InputError(f"{review_id} is a conflict. Settle it with `memtend review resolve`.")

    [before] = about
    if review.kind is ReviewKind.REWORDING:
        after = before.but(text=review.proposal)
    elif review.kind is ReviewKind.CORE:
        if conflict := reviews.open_by_memory(tx, review.corpus, ReviewKind.CONFLICT).get(
            before.id
        ):
            raise _NeedsACloserLookError(
                f"{review_id} stays open: its memory is disputed. Settle {conflict} first."
            )
        after = before if before.priority.is_core else before.but(priority=Priority.STRONG)
    else:
        after = before.but(status=Status.ACTIVE)
    reason = f"A person approved the {review.kind} review {review_id}."
    after = after.but(renewed_at=tx.now)
    change = Change(operation=Operation.UPDATE, before=before, after=after, reason=reason)
    replaces = review.kind is ReviewKind.SUGGESTION and suggest.replacement(tx, before, reason)
    return session.settle(tx, review, ReviewStatus.APPROVED, Step(changes=replaces or (change,)))


def reject(tx: Transaction, review_id: str, session: ReviewSession) -> RunSummary:
    """Rejecting a conflict says that it is none: both memories stay."""
    review, about = _open(tx, review_id)
    if review.kind is ReviewKind.HELD_PLAN:
        return saved_plans.reject_held(tx, review.run_id)
    step = Step()
    if review.kind in (ReviewKind.PROMOTION, ReviewKind.SUGGESTION, ReviewKind.RISK):
        [memory] = about
        reason = f"A person rejected the {review.kind} review {review_id}."
        change = Change(operation=Operation.DELETE, before=memory, reason=reason)
        step = Step(changes=(change,), dismisses=tuple(marks.learning(memory)))
    return session.settle(tx, review, ReviewStatus.REJECTED, step)


def keep(tx: Transaction, review_id: str, choice: str, session: ReviewSession) -> RunSummary:
    """Resolve a conflict. The choice is a memory's id, `newer`, `older` or `both`."""
    review, sides = _open_conflict(tx, review_id)
    by_word = {"newer": sides[:1], "older": sides[-1:], "both": sides}
    by_id = {side.id: [side] for side in sides}
    kept = by_word.get(choice) or by_id.get(only_match(choice, list(by_id)))
    if kept is None:
        ids = ", ".join(side.id for side in sides)
        raise InputError(f"Keep one of {ids}, or newer, older or both; not {choice!r}.")
    dropped = [side for side in sides if side not in kept]
    if choice in ("newer", "older") and any(memory.protected for memory in dropped):
        raise _NeedsACloserLookError(
            f"{review_id} stays open: that would delete a protected memory. Keep one by its id."
        )
    reason = f"A person resolved the conflict {review_id}."
    step = Step(
        changes=tuple(Change(operation=Operation.DELETE, before=m, reason=reason) for m in dropped),
        # Only its messages are dismissed: if it is said anew, that is a new conflict.
        dismisses=tuple(mark for memory in dropped for mark in marks.rereading(memory)),
    )
    return session.settle(tx, review, ReviewStatus.RESOLVED, step)


def changed(
    tx: Transaction, review_id: str, session: ReviewSession, to: str = "newer"
) -> RunSummary:
    """Resolve a conflict as a change `to` a memory's id, or to `newer`. The other one ends."""
    review, sides = _open_conflict(tx, review_id)
    ids = [side.id for side in sides]
    if to == "newer" and sides[0].last_said_at == sides[1].last_said_at:
        raise _NeedsACloserLookError(
            f"{review_id} stays open: both were said at once. Name the one that holds with --to."
        )
    chosen = ids[0] if to == "newer" else only_match(to, ids)
    if chosen not in ids:
        raise InputError(f"It changed to one of {', '.join(ids)}, or to newer; not {to!r}.")
    later, earlier = sides if chosen == ids[0] else sides[::-1]
    if to == "newer" and earlier.protected:
        raise _NeedsACloserLookError(
            f"{review_id} stays open: that would end a protected memory. Name the other with --to."
        )
    reason = f"A person settled the conflict {review_id} as a change."
    after = ended(earlier, later)
    change = Change(operation=Operation.END, before=earlier, after=after, reason=reason)
    has_rest = review.proposal and earlier.created_at <= later.created_at
    rest = [keeping_the_rest(after, str(review.proposal), tx.home.memory_id)] if has_rest else []
    return session.settle(tx, review, ReviewStatus.RESOLVED, Step(changes=(change,)), *rest)


def reword(home: Home, review_id: str, text: str, actor: str) -> RunSummary:
    """Resolve a conflict with one new wording in place of both."""
    store = Store(home)
    with store.read() as tx:
        corpus = reviews.get(tx, review_id).corpus
    text = record_intake(home, corpus).text(checked_text(text))
    with store.write() as tx:
        review, (newer, older) = _open_conflict(tx, review_id)
        after = absorb(newer, [older], reworded=True).but(
            text=text, created_at=newer.created_at, renewed_at=tx.now
        )
        reason = f"A person reworded both sides of the conflict {review_id}."
        step = Step(
            changes=(
                Change(operation=Operation.MERGE, before=newer, after=after, reason=reason),
                Change(operation=Operation.MERGE, before=older, reason=reason),
            ),
            dismisses=tuple(marks.rereading(after)),
        )
        return ReviewSession(actor).settle(tx, review, ReviewStatus.RESOLVED, step)


def _open(tx: Transaction, review_id: str) -> tuple[Review, list[Memory]]:
    review = reviews.get(tx, review_id)
    if review.status is not ReviewStatus.OPEN:
        raise InputError(f"Review {review_id} is no longer open: it is {review.status}.")
    return review, _newer_first([memories.get(tx, i) for i in review.memory_ids])


def _open_conflict(tx: Transaction, review_id: str) -> tuple[Review, list[Memory]]:
    review, sides = _open(tx, review_id)
    if review.kind is not ReviewKind.CONFLICT:
        raise InputError(f"{review_id} is not a conflict. Approve or reject it.")
    return review, sides


def _concerned(review: Review, found: Mapping[str, Memory]) -> list[Memory]:
    """A suggested update is shown with the memory that it would replace."""
    asked = [found[memory_id] for memory_id in review.memory_ids]
    replaced = asked[0].derived_from if review.kind is ReviewKind.SUGGESTION else ()
    return asked + [found[memory_id] for memory_id in replaced if memory_id in found]


def _newer_first(found: Sequence[Memory]) -> list[Memory]:
    return sorted(found, key=lambda memory: memory.last_said_at, reverse=True)


def _held_changes(tx: Transaction, review: Review) -> list[Change]:
    held = plans.waiting(tx, review.run_id) if review.kind is ReviewKind.HELD_PLAN else []
    return [change for plan in held for change in plan.changes]
