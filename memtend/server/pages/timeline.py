"""What has changed for a subject, and taking a change back."""

from urllib.parse import urlencode

from fastapi import APIRouter
from starlette.responses import Response

from memtend.actions import edit
from memtend.server.access import require
from memtend.server.pages.corpus_admin import Admin, PageNumber
from memtend.server.pages.sessions import Notice
from memtend.store.queries import browsing
from memtend.store.tables import memories

router = APIRouter()


@router.get("/timeline")
def timeline(admin: Admin, subject: str = "", page: PageNumber = 1) -> Response:
    require(admin.subject is None or subject in ("", admin.subject))
    whose = admin.subject or subject or None
    with admin.store.read() as tx:
        ended = browsing.ended(tx, admin.corpus.name, whose, page)
        successors = memories.by_id(tx, {str(memory.superseded_by) for memory in ended.rows})
    return admin.show("timeline", page=ended, successors=successors, subject=whose)


@router.post("/memories/{memory_id}/reopen")
def reopen(admin: Admin, memory_id: str, subject: str = "", page: PageNumber = 1) -> Response:
    def let_it_stand() -> Notice:
        edit.reopen(admin.home, memory_id, admin.actor)
        return Notice(text="Both stand.")

    admin.history_of(memory_id)
    then = f"timeline?{urlencode({'subject': subject, 'page': page})}"
    return admin.act(let_it_stand, then, lambda: timeline(admin, subject, page))
