"""The list of corpora, and for each its charts and its switch."""

from http import HTTPStatus

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from memtend.schemas.corpus import EngineChoice
from memtend.server.desk import AtDesk, Desk
from memtend.server.rendering import render
from memtend.server.signing_in import SignedIn
from memtend.server.site import site_of
from memtend.stages.corpus import switch
from memtend.warehouse import browsing, corpora
from memtend.warehouse.store import Store

front = APIRouter()
router = APIRouter()


@front.get("/")
def choose(request: Request, operator: SignedIn) -> Response:
    caller = operator.caller
    with Store(site_of(request).home).read() as tx:
        open_to_them = [corpus for corpus in corpora.every(tx) if caller.reaches(corpus.name)]
        waiting = {c.name: browsing.open_reviews(tx, c.name, caller.subject) for c in open_to_them}
    if len(open_to_them) == 1:
        return RedirectResponse(f"/corpora/{open_to_them[0].name}/queue", HTTPStatus.SEE_OTHER)
    form_key = operator.visit.form_key
    return render("corpora", caller=caller, form_key=form_key, corpora=open_to_them, open=waiting)


@router.get("/report")
def report(desk: AtDesk) -> Response:
    from memtend.reports.charts import corpus_charts

    desk.require_whole_corpus()
    return desk.show("report", charts=corpus_charts(desk.home, desk.corpus.name))


@router.get("/privacy")
def privacy(desk: AtDesk) -> Response:
    return desk.show("privacy", configured=EngineChoice.of(desk.home.policy(desk.corpus.name)))


@router.post("/enable")
def enable(desk: AtDesk) -> Response:
    return _switch(desk, enabled=True, outcome="The corpus is curated and served again.")


@router.post("/disable")
def disable(desk: AtDesk) -> Response:
    return _switch(desk, enabled=False, outcome="The corpus is now neither curated nor served.")


def _switch(desk: Desk, *, enabled: bool, outcome: str) -> Response:
    desk.require_whole_corpus()
    with desk.changing():
        # No engine is given: this server's environment says nothing about the workers'.
        switch(desk.home, desk.corpus.name, enabled=enabled)
    return desk.done(outcome, "privacy")
