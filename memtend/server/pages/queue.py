"""The review queue, and the answers to it."""

from collections import Counter
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form
from starlette.responses import Response

from memtend.actions import review
from memtend.schemas.review import ReviewKind
from memtend.schemas.run import RunSummary
from memtend.server.access import require
from memtend.server.pages.corpus_admin import Admin, CorpusAdmin, PageNumber
from memtend.store.queries.browsing import Page

router = APIRouter()


def _place_in_queue(kind: ReviewKind | None = None, page: PageNumber = 1) -> str:
    return f"queue?{urlencode({'kind': kind, 'page': page} if kind else {'page': page})}"


# An answer leads back to the filter and the page that it was given on.
Back = Annotated[str, Depends(_place_in_queue)]


@router.get("/queue")
def queue(admin: Admin, kind: ReviewKind | None = None, page: PageNumber = 1) -> Response:
    items = admin.queue()
    counts = Counter(item.review.kind for item in items)
    kind = kind if kind in counts else None
    chosen = [item for item in items if kind in (None, item.review.kind)]
    return admin.show("queue", page=Page.of(chosen, page), counts=counts, kind=kind)


@router.post("/reviews/{review_id}/approve")
def approve(admin: Admin, review_id: str, back: Back) -> Response:
    return admin.done("Approved.", back, _settle(admin, review_id, review.approve))


@router.post("/reviews/{review_id}/reject")
def reject(admin: Admin, review_id: str, back: Back) -> Response:
    run = _settle(admin, review_id, review.reject)
    return admin.done("Rejected. It will not be proposed again.", back, run)


@router.post("/reviews/{review_id}/keep")
def keep(admin: Admin, review_id: str, choice: Annotated[str, Form()], back: Back) -> Response:
    require(choice in ("both", *admin.review(review_id).memory_ids))
    run = _settle(admin, review_id, lambda tx, i, session: review.keep(tx, i, choice, session))
    outcome = "Kept both memories." if choice == "both" else "Kept one and deleted the other."
    return admin.done(outcome, back, run)


@router.post("/reviews/{review_id}/changed")
def changed(admin: Admin, review_id: str, to: Annotated[str, Form()], back: Back) -> Response:
    require(to in admin.review(review_id).memory_ids)
    run = _settle(admin, review_id, lambda tx, i, session: review.changed(tx, i, session, to))
    return admin.done("Ended the other one. It stays as history.", back, run)


@router.post("/reviews/{review_id}/reword")
def reword(admin: Admin, review_id: str, back: Back, text: Annotated[str, Form()] = "") -> Response:
    admin.review(review_id)
    with admin.changing():
        run = review.reword(admin.home, review_id, text.replace("\r\n", "\n"), admin.actor)
    return admin.done("Replaced both with your wording.", back, run)


def _settle(admin: CorpusAdmin, review_id: str, answer: review.ReviewAnswer) -> RunSummary:
    admin.review(review_id)
    with admin.changing():
        [run] = review.settle_each(admin.home, [review_id], answer, admin.actor).runs
    return run
