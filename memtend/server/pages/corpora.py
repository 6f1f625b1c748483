"""The list of corpora, and for each its charts and its switch."""

from http import HTTPStatus

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from memtend.actions.manage_corpus import switch
from memtend.actions.undo import SWITCHES
from memtend.schemas.corpus import EngineChoice
from memtend.server.pages.corpus_admin import Admin, CorpusAdmin
from memtend.server.pages.rendering import render
from memtend.server.pages.sessions import Notice
from memtend.server.pages.sign_in import SignedIn
from memtend.server.state import state_of
from memtend.store.database import Store
from memtend.store.queries import run_log, sitting
from memtend.store.tables import corpora

front = APIRouter()
router = APIRouter()


@front.get("/")
def choose(request: Request, operator: SignedIn) -> Response:
    caller = operator.caller
    with Store(state_of(request).home).read() as tx:
        open_to_them = [corpus for corpus in corpora.every(tx) if caller.reaches(corpus.name)]
        waiting = {c.name: sitting.open_by_kind(tx, c.name, caller.subject) for c in open_to_them}
    if len(open_to_them) == 1:
        return RedirectResponse(f"/corpora/{open_to_them[0].name}/queue", HTTPStatus.SEE_OTHER)
    form_key = operator.form_key
    return render("corpora", caller=caller, form_key=form_key, corpora=open_to_them, open=waiting)


@router.get("/report")
def report(admin: Admin) -> Response:
    from memtend.reports.page.charts import corpus_charts

    admin.require_whole_corpus()
    return admin.show("report", charts=corpus_charts(admin.home, admin.corpus.name))


@router.get("/privacy")
def privacy(admin: Admin) -> Response:
    with admin.store.read() as tx:
        switched = run_log.latest(tx, admin.corpus.name, SWITCHES)
    configured = EngineChoice.of(admin.home.policy(admin.corpus.name))
    return admin.show("privacy", configured=configured, switched=switched)


@router.post("/enable")
def enable(admin: Admin) -> Response:
    return _switch(admin, enabled=True, outcome="The corpus is curated and served again.")


@router.post("/disable")
def disable(admin: Admin) -> Response:
    return _switch(admin, enabled=False, outcome="The corpus is now neither curated nor served.")


def _switch(admin: CorpusAdmin, *, enabled: bool, outcome: str) -> Response:
    def turn() -> Notice:
        # No engine is given: this server's environment says nothing about the workers'.
        switch(admin.home, admin.corpus.name, admin.actor, enabled=enabled)
        return Notice(text=outcome)

    admin.require_whole_corpus()
    return admin.act(turn, "privacy", lambda: privacy(admin))
