"""Finding memories, reading the story of one, and changing it."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Query
from pydantic import BaseModel, ConfigDict, PositiveInt
from starlette.responses import Response

from memtend.actions import edit
from memtend.errors import GateError
from memtend.home import Home
from memtend.schemas.memory import Kind, Memory, Priority, Scope
from memtend.server.pages.corpus_admin import Admin, CorpusAdmin
from memtend.store.queries import browsing

router = APIRouter()


class PagedSearch(browsing.Search):
    model_config = ConfigDict(extra="ignore", defer_build=False)

    page: PositiveInt = 1


class EditForm(BaseModel):
    # The newest audit entry that the form's page showed.
    seen: int
    text: str = ""
    kind: Kind
    scope: Scope
    priority: Priority
    project: str = ""


@router.get("/memories")
def search(admin: Admin, asked: Annotated[PagedSearch, Query()]) -> Response:
    wanted = browsing.Search(**asked.model_dump(exclude={"page"}))
    with admin.store.read() as tx:
        page = browsing.memories(tx, admin.corpus.name, admin.subject, wanted, asked.page)
    return admin.show("memories", page=page, search=wanted, filtered=wanted != browsing.Search())


@router.get("/memories/{memory_id}")
def show(admin: Admin, memory_id: str) -> Response:
    past = admin.history_of(memory_id)
    with admin.store.read() as tx:
        use = browsing.use_of(tx, memory_id)
    return admin.show("memory", id=memory_id, memory=past.memory, history=past.history, use=use)


@router.post("/memories/{memory_id}/edit")
def save_edit(admin: Admin, memory_id: str, form: Annotated[EditForm, Form()]) -> Response:
    past = admin.history_of(memory_id)
    if not past.memory or past.history[-1].seq != form.seen:
        raise GateError("This memory changed while you were editing. Open it again to see how.")
    changes = _changes(past.memory, form)
    if changes == edit.Edit():
        return admin.done("Nothing was changed.", f"memories/{memory_id}")
    with admin.changing():
        edit.edit(admin.home, memory_id, changes, admin.actor)
    return admin.done("Saved.", f"memories/{memory_id}")


@router.post("/memories/{memory_id}/protect")
def protect(admin: Admin, memory_id: str) -> Response:
    return _act(admin, memory_id, edit.protect, "Protected. No run will remove or demote it.")


@router.post("/memories/{memory_id}/unprotect")
def unprotect(admin: Admin, memory_id: str) -> Response:
    return _act(admin, memory_id, edit.unprotect, "It is no longer protected.")


@router.post("/memories/{memory_id}/delete")
def delete(admin: Admin, memory_id: str) -> Response:
    return _act(admin, memory_id, edit.delete, "Deleted. It will not be learnt again.")


@router.post("/memories/{memory_id}/restore")
def restore(admin: Admin, memory_id: str) -> Response:
    return _act(admin, memory_id, edit.restore, "Restored.")


def _act(
    admin: CorpusAdmin, memory_id: str, action: Callable[[Home, str, str], Memory], outcome: str
) -> Response:
    admin.history_of(memory_id)
    with admin.changing():
        action(admin.home, memory_id, admin.actor)
    return admin.done(outcome, f"memories/{memory_id}")


def _changes(memory: Memory, form: EditForm) -> edit.Edit:
    """Only what differs, so that a long imported text can stay as it is."""
    # Browsers send every line break as CR LF.
    same_text = form.text.splitlines() == memory.text.splitlines()
    return edit.Edit(
        text=None if same_text else form.text.replace("\r\n", "\n"),
        kind=None if form.kind is memory.kind else form.kind,
        scope=None if form.scope is memory.scope else form.scope,
        priority=None if form.priority is memory.priority else form.priority,
        project=None if form.project == (memory.project or "") else form.project.strip(),
    )
