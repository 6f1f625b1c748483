"""The review queue, and the answers to it."""

from collections import Counter
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Form
from starlette.responses import Response

from memtend.schemas.review import ReviewKind
from memtend.schemas.run import RunSummary
from memtend.server.access import require
from memtend.server.desk import AtDesk, Desk, PageNumber
from memtend.stages import reviewing
from memtend.warehouse.browsing import Page

router = APIRouter()


def _place_in_queue(kind: ReviewKind | None = None, page: PageNumber = 1) -> str:
    return f"queue?{urlencode({'kind': kind, 'page': page} if kind else {'page': page})}"


# An answer leads back to the filter and the page that it was given on.
Back = Annotated[str, Depends(_place_in_queue)]


@router.get("/queue")
def queue(desk: AtDesk, kind: ReviewKind | None = None, page: PageNumber = 1) -> Response:
    items = desk.queue()
    counts = Counter(item.review.kind for item in items)
    kind = kind if kind in counts else None
    chosen = [item for item in items if kind in (None, item.review.kind)]
    return desk.show("queue", page=Page.of(chosen, page), counts=counts, kind=kind)


@router.post("/reviews/{review_id}/approve")
def approve(desk: AtDesk, review_id: str, back: Back) -> Response:
    return desk.done("Approved.", back, _settle(desk, review_id, reviewing.approve))


@router.post("/reviews/{review_id}/reject")
def reject(desk: AtDesk, review_id: str, back: Back) -> Response:
    run = _settle(desk, review_id, reviewing.reject)
    return desk.done("Rejected. It will not be proposed again.", back, run)


@router.post("/reviews/{review_id}/keep")
def keep(desk: AtDesk, review_id: str, choice: Annotated[str, Form()], back: Back) -> Response:
    require(choice in ("both", *desk.review(review_id).memory_ids))
    run = _settle(desk, review_id, lambda tx, i, sitting: reviewing.keep(tx, i, choice, sitting))
    outcome = "Kept both memories." if choice == "both" else "Kept one and deleted the other."
    return desk.done(outcome, back, run)


@router.post("/reviews/{review_id}/reword")
def reword(desk: AtDesk, review_id: str, back: Back, text: Annotated[str, Form()] = "") -> Response:
    desk.review(review_id)
    with desk.changing():
        run = reviewing.reword(desk.home, review_id, text.replace("\r\n", "\n"), desk.actor)
    return desk.done("Replaced both with your wording.", back, run)


def _settle(desk: Desk, review_id: str, answer: reviewing.Answer) -> RunSummary:
    desk.review(review_id)
    with desk.changing():
        [run] = reviewing.settle_each(desk.home, [review_id], answer, desk.actor).runs
    return run
