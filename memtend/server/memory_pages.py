"""Finding memories, reading the story of one, and changing it."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Query
from pydantic import BaseModel, ConfigDict, PositiveInt
from starlette.responses import Response

from memtend.errors import GateError
from memtend.home import Home
from memtend.schemas.memory import Kind, Memory, Priority, Scope
from memtend.server.desk import AtDesk, Desk
from memtend.stages import editing
from memtend.warehouse import browsing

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
def search(desk: AtDesk, asked: Annotated[PagedSearch, Query()]) -> Response:
    wanted = browsing.Search(**asked.model_dump(exclude={"page"}))
    with desk.store.read() as tx:
        page = browsing.memories(tx, desk.corpus.name, desk.subject, wanted, asked.page)
    return desk.show("memories", page=page, search=wanted, filtered=wanted != browsing.Search())


@router.get("/memories/{memory_id}")
def show(desk: AtDesk, memory_id: str) -> Response:
    story = desk.story(memory_id)
    with desk.store.read() as tx:
        use = browsing.use_of(tx, memory_id)
    return desk.show("memory", id=memory_id, memory=story.memory, history=story.history, use=use)


@router.post("/memories/{memory_id}/edit")
def edit(desk: AtDesk, memory_id: str, form: Annotated[EditForm, Form()]) -> Response:
    story = desk.story(memory_id)
    if not story.memory or story.history[-1].seq != form.seen:
        raise GateError("This memory changed while you were editing. Open it again to see how.")
    changes = _changes(story.memory, form)
    if changes == editing.Edit():
        return desk.done("Nothing was changed.", f"memories/{memory_id}")
    with desk.changing():
        editing.edit(desk.home, memory_id, changes, desk.actor)
    return desk.done("Saved.", f"memories/{memory_id}")


@router.post("/memories/{memory_id}/protect")
def protect(desk: AtDesk, memory_id: str) -> Response:
    return _act(desk, memory_id, editing.protect, "Protected. No run will remove or demote it.")


@router.post("/memories/{memory_id}/unprotect")
def unprotect(desk: AtDesk, memory_id: str) -> Response:
    return _act(desk, memory_id, editing.unprotect, "It is no longer protected.")


@router.post("/memories/{memory_id}/delete")
def delete(desk: AtDesk, memory_id: str) -> Response:
    return _act(desk, memory_id, editing.delete, "Deleted. It will not be learnt again.")


@router.post("/memories/{memory_id}/restore")
def restore(desk: AtDesk, memory_id: str) -> Response:
    return _act(desk, memory_id, editing.restore, "Restored.")


def _act(
    desk: Desk, memory_id: str, action: Callable[[Home, str, str], Memory], outcome: str
) -> Response:
    desk.story(memory_id)
    with desk.changing():
        action(desk.home, memory_id, desk.actor)
    return desk.done(outcome, f"memories/{memory_id}")


def _changes(memory: Memory, form: EditForm) -> editing.Edit:
    """Only what differs, so that a long imported text can stay as it is."""
    # Browsers send every line break as CR LF.
    same_text = form.text.splitlines() == memory.text.splitlines()
    return editing.Edit(
        text=None if same_text else form.text.replace("\r\n", "\n"),
        kind=None if form.kind is memory.kind else form.kind,
        scope=None if form.scope is memory.scope else form.scope,
        priority=None if form.priority is memory.priority else form.priority,
        project=None if form.project == (memory.project or "") else form.project.strip(),
    )
