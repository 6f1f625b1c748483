"""Finding memories, reading the story of one, and changing it."""

from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Form, Query
from pydantic import BaseModel, ConfigDict, PositiveInt
from starlette.responses import Response

from memtend.actions import edit
from memtend.actions.standing import standing_of
from memtend.errors import GateError
from memtend.schemas.memory import Kind, Memory, Priority, Scope
from memtend.schemas.review import ReviewKind
from memtend.server.pages.corpus_admin import Admin, CorpusAdmin
from memtend.server.pages.sessions import Notice
from memtend.store.queries import browsing
from memtend.store.tables import reviews

router = APIRouter()


class PagedSearch(browsing.Search):
    model_config = ConfigDict(extra="ignore", defer_build=False)

    page: PositiveInt = 1
    deleted_page: PositiveInt = 1


class EditForm(BaseModel):
    # The audit log's newest entry when the form's page was loaded.
    seen: int
    text: str = ""
    kind: Kind
    scope: Scope
    priority: Priority
    project: str = ""
    expires: date | Literal[""] = ""


@router.get("/memories")
def search(admin: Admin, asked: Annotated[PagedSearch, Query()]) -> Response:
    wanted = browsing.Search(**asked.model_dump(exclude={"page", "deleted_page"}))
    reach = admin.corpus.name, admin.subject
    with_deleted = wanted.only == "deleted" or (wanted.words and not wanted.only)
    with admin.store.read() as tx:
        page = browsing.memories(tx, *reach, wanted, asked.page)
        deleted = with_deleted and browsing.removals(tx, *reach, wanted, asked.deleted_page)
        asked_about = reviews.open_about(tx, [memory.id for memory in page.rows])
    return admin.show(
        "memories",
        page=page,
        deleted=deleted,
        disputed={i for r in asked_about if r.kind is ReviewKind.CONFLICT for i in r.memory_ids},
        search=wanted,
        states=list(filter(None, get_args(browsing.State))),
        filtered=wanted != browsing.Search(),
    )


@router.get("/memories/{memory_id}")
def show(admin: Admin, memory_id: str) -> Response:
    past = admin.history_of(memory_id)
    with admin.store.read() as tx:
        use = browsing.use_of(tx, memory_id)
    standing = standing_of(admin.home, past)
    values = _values_of(past.memory) | _edited_in(admin.fields, past) if past.memory else {}
    return admin.show(
        "memory", id=memory_id, **dict(past), standing=standing, use=use, form_values=values
    )


@router.post("/memories/{memory_id}/edit")
def save_edit(admin: Admin, memory_id: str, form: Annotated[EditForm, Form()]) -> Response:
    def save(memory: Memory) -> Notice:
        changes = _changes(memory, form)
        if changes == edit.Edit():
            return Notice(text="Nothing was changed.")
        saved = edit.edit(admin.home, memory_id, changes, admin.actor, form.seen)
        is_newly_theirs = saved.text != memory.text and not memory.protected
        text = "Saved. Your wording is now protected." if is_newly_theirs else "Saved."
        return Notice(text=text, warnings=edit.redaction_notes(changes.text, saved))

    return _change(admin, memory_id, save)


@router.post("/memories/{memory_id}/protect")
def protect(admin: Admin, memory_id: str) -> Response:
    def pin(_: Memory) -> Notice:
        edit.protect(admin.home, memory_id, admin.actor)
        return Notice(text="Protected. No run will remove or demote it.")

    return _change(admin, memory_id, pin)


@router.post("/memories/{memory_id}/unprotect")
def unprotect(admin: Admin, memory_id: str) -> Response:
    def unpin(_: Memory) -> Notice:
        edit.unprotect(admin.home, memory_id, admin.actor)
        return Notice(text="It is no longer protected.")

    return _change(admin, memory_id, unpin)


@router.post("/memories/{memory_id}/delete")
def delete(admin: Admin, memory_id: str, seen: Annotated[int | None, Form()] = None) -> Response:
    def remove(_: Memory) -> Notice:
        edit.delete(admin.home, memory_id, admin.actor, seen)
        return Notice(text="Deleted. It will not be learnt again.")

    return _change(admin, memory_id, remove)


@router.post("/memories/{memory_id}/restore")
def restore(admin: Admin, memory_id: str) -> Response:
    past = admin.history_of(memory_id)

    def bring_back() -> Notice:
        memory = edit.restore(admin.home, memory_id, admin.actor)
        return Notice(text="Restored.", warnings=edit.restoring_notes(past, memory))

    return admin.act(bring_back, f"memories/{memory_id}", lambda: show(admin, memory_id))


def _change(admin: CorpusAdmin, memory_id: str, change: Callable[[Memory], Notice]) -> Response:
    past = admin.history_of(memory_id)

    def if_it_is_there() -> Notice:
        if not past.memory:
            raise GateError(f"Nothing was done: {past.history[-1].actor} has removed this memory.")
        return change(past.memory)

    return admin.act(if_it_is_there, f"memories/{memory_id}", lambda: show(admin, memory_id))


def _values_of(memory: Memory) -> dict[str, str]:
    expires = str(memory.expires_at.date()) if memory.expires_at else ""
    chosen = memory.model_dump(include={"text", "kind", "scope", "priority"})
    return chosen | {"project": memory.project or "", "expires": expires}


def _edited_in(refused: Mapping[str, str], past: edit.MemoryHistory) -> dict[str, str]:
    """Only what the operator changed, so that saving again takes back no one else's change."""
    seen = int(given) if (given := refused.get("seen", "")).isdecimal() else 0
    images = (entry.after for entry in reversed(past.history) if entry.seq <= seen)
    loaded = _values_of(image) if (image := next(images, None)) else {}
    return {
        name: refused[name]
        for name in EditForm.model_fields.keys() & refused.keys()
        if refused[name].splitlines() != loaded.get(name, "").splitlines()
    }


def _changes(memory: Memory, form: EditForm) -> edit.Edit:
    """Only what differs, so that a long imported text can stay as it is."""
    # Browsers send every line break as CR LF.
    same_text = form.text.splitlines() == memory.text.splitlines()
    new_day = form.expires != (memory.expires_at.date() if memory.expires_at else "")
    return edit.Edit(
        text=None if same_text else form.text.replace("\r\n", "\n"),
        kind=None if form.kind is memory.kind else form.kind,
        scope=None if form.scope is memory.scope else form.scope,
        priority=None if form.priority is memory.priority else form.priority,
        project=None if form.project == (memory.project or "") else form.project.strip(),
        expires_at=datetime.combine(form.expires, time(), UTC)
        if new_day and form.expires
        else None,
        never_expires=new_day and not form.expires,
    )
