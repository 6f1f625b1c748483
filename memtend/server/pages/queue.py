"""The review queue, and the answers to it."""

from collections.abc import Callable
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form
from starlette.responses import Response

from memtend.actions import review, undo
from memtend.actions.review import ReviewSession
from memtend.actions.review_items import items_of
from memtend.errors import GateError
from memtend.schemas.review import ReviewKind
from memtend.schemas.run import RunSummary
from memtend.server.access import require
from memtend.server.pages.corpus_admin import Admin, CorpusAdmin, PageNumber, notice_of
from memtend.server.pages.sessions import Notice
from memtend.store.queries.sitting import sitting
from memtend.store.tables import answers, runs

router = APIRouter()


@router.get("/queue")
def queue(
    admin: Admin, kind: ReviewKind | None = None, at: str | None = None, page: PageNumber = 1
) -> Response:
    kind = kind if kind in admin.waiting else None
    with admin.store.read() as tx:
        place = sitting(
            tx,
            admin.corpus.name,
            admin.subject,
            since=admin.signed_in_at,
            kind=kind,
            at=at,
            page=page,
        )
        items = items_of(tx, place.page.rows)
    return admin.show("queue", place=place, items=items, counts=admin.waiting, kind=kind, at=at)


class Card:
    """The review that a form is about. Whatever comes of it leads back to its place."""

    def __init__(
        self,
        admin: Admin,
        review_id: str,
        kind: ReviewKind | None = None,
        seen: Annotated[int | None, Form()] = None,
    ) -> None:
        self.admin, self.review, self._kind = admin, admin.review(review_id), kind
        # The card has shown its cautions, and asked for a second press.
        self.session = ReviewSession(admin.actor, confirmed=True, seen=seen)

    def settle(self, answer: review.ReviewAnswer, outcome: str) -> Response:
        home, ids = self.admin.home, [self.review.id]
        return self.answer(
            lambda: review.settle_each(home, ids, answer, self.session).runs[0], outcome
        )

    def answer(self, change: Callable[[], RunSummary], outcome: str) -> Response:
        # Undoing a held plan undoes its whole run, so that is done on the run's page.
        undoable = None if self.review.kind is ReviewKind.HELD_PLAN else self.review.id
        return self.act(lambda: notice_of(outcome, change()).but(review_id=undoable))

    def act(self, change: Callable[[], Notice]) -> Response:
        kind, at = self._kind, self.review.id
        place = urlencode({"kind": kind, "at": at} if kind else {"at": at})
        return self.admin.act(change, f"queue?{place}#current", lambda: queue(self.admin, kind, at))


OnCard = Annotated[Card, Depends()]


@router.post("/reviews/{review_id}/approve")
def approve(card: OnCard) -> Response:
    return card.settle(review.approve, "Approved.")


@router.post("/reviews/{review_id}/reject")
def reject(card: OnCard) -> Response:
    return card.settle(review.reject, "Rejected. It will not be proposed again.")


@router.post("/reviews/{review_id}/keep")
def keep(card: OnCard, choice: Annotated[str, Form()]) -> Response:
    require(choice in ("both", *card.review.memory_ids))
    outcome = "Kept both memories." if choice == "both" else "Kept one and deleted the other."
    return card.settle(lambda tx, i, session: review.keep(tx, i, choice, session), outcome)


@router.post("/reviews/{review_id}/changed")
def changed(card: OnCard, to: Annotated[str, Form()]) -> Response:
    require(to in card.review.memory_ids)
    outcome = "Ended the other one. It stays as history."
    return card.settle(lambda tx, i, session: review.changed(tx, i, session, to), outcome)


@router.post("/reviews/{review_id}/reword")
def reword(card: OnCard, text: Annotated[str, Form()] = "") -> Response:
    text = text.replace("\r\n", "\n")
    return card.answer(
        lambda: review.reword(card.admin.home, card.review.id, text, card.session),
        "Replaced both with your wording, which is now protected.",
    )


@router.post("/reviews/{review_id}/undo")
def undo_answer(card: OnCard, run: Annotated[str, Form()] = "") -> Response:
    return card.act(lambda: _take_back(card.admin, card.review.id, run))


def _take_back(admin: CorpusAdmin, review_id: str, run_id: str) -> Notice:
    """Only one's own answer, in a run of its own: another run may concern other subjects."""
    with admin.store.write() as tx:
        record = runs.get(tx, run_id)
        require(answers.reviews_of(tx, run_id) == [review_id])
        require((record.flow, record.actor) == ("review", admin.actor))
        summary = undo.undo(tx, run_id, admin.actor)
        if summary.run_id == run_id:
            raise GateError(f"The answer cannot be taken back. {' '.join(summary.findings)}")
    return notice_of("Your answer is taken back.", summary)
