"""The list of corpora, and for each its charts and its switch."""

from http import HTTPStatus

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from memtend.actions.manage_corpus import switch
from memtend.schemas.corpus import EngineChoice
from memtend.server.pages.corpus_admin import Admin, CorpusAdmin
from memtend.server.pages.rendering import render
from memtend.server.pages.sign_in import SignedIn
from memtend.server.state import state_of
from memtend.store.database import Store
from memtend.store.queries import browsing
from memtend.store.tables import corpora

front = APIRouter()
router = APIRouter()


@front.get("/")
def choose(request: Request, operator: SignedIn) -> Response:
    caller = operator.caller
    with Store(state_of(request).home).read() as tx:
        open_to_them = [corpus for corpus in corpora.every(tx) if caller.reaches(corpus.name)]
        waiting = {c.name: browsing.open_reviews(tx, c.name, caller.subject) for c in open_to_them}
    if len(open_to_them) == 1:
        return RedirectResponse(f"/corpora/{open_to_them[0].name}/queue", HTTPStatus.SEE_OTHER)
    form_key = operator.session.form_key
    return render("corpora", caller=caller, form_key=form_key, corpora=open_to_them, open=waiting)


@router.get("/report")
def report(admin: Admin) -> Response:
    from memtend.reports.page.charts import corpus_charts

    admin.require_whole_corpus()
    return admin.show("report", charts=corpus_charts(admin.home, admin.corpus.name))


@router.get("/privacy")
def privacy(admin: Admin) -> Response:
    return admin.show("privacy", configured=EngineChoice.of(admin.home.policy(admin.corpus.name)))


@router.post("/enable")
def enable(admin: Admin) -> Response:
    return _switch(admin, enabled=True, outcome="The corpus is curated and served again.")


@router.post("/disable")
def disable(admin: Admin) -> Response:
    return _switch(admin, enabled=False, outcome="The corpus is now neither curated nor served.")


def _switch(admin: CorpusAdmin, *, enabled: bool, outcome: str) -> Response:
    admin.require_whole_corpus()
    with admin.changing():
        # No engine is given: this server's environment says nothing about the workers'.
        switch(admin.home, admin.corpus.name, enabled=enabled)
    return admin.done(outcome, "privacy")
