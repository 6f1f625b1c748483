"""Runs: what each changed, applying a saved plan, and undo."""

from fastapi import APIRouter
from starlette.responses import Response

from memtend.actions import saved_plans, undo
from memtend.server.pages.corpus_admin import Admin, PageNumber
from memtend.store.queries import browsing
from memtend.store.queries.browsing import Page
from memtend.store.tables import plans, runs

router = APIRouter()


@router.get("/runs")
def list_(admin: Admin, page: PageNumber = 1) -> Response:
    admin.require_whole_corpus()
    with admin.store.read() as tx:
        found = browsing.runs(tx, admin.corpus.name, page)
    return admin.show("runs", page=found)


@router.get("/runs/{run_id}")
def show(admin: Admin, run_id: str, page: PageNumber = 1, plan_page: PageNumber = 1) -> Response:
    run = admin.run(run_id)
    with admin.store.read() as tx:
        summary, applied = runs.summarise(tx, run_id), browsing.entries(tx, run_id, page)
        planned = [change for plan in plans.waiting(tx, run_id) for change in plan.changes]
    return admin.show(
        "run", run=run, summary=summary, applied=applied, planned=Page.of(planned, plan_page)
    )


@router.post("/runs/{run_id}/apply")
def apply(admin: Admin, run_id: str) -> Response:
    admin.run(run_id)
    with admin.changing(), admin.store.write() as tx:
        summary = saved_plans.apply_saved(tx, run_id, admin.actor)
    return admin.done("Applied.", f"runs/{run_id}", summary)


@router.post("/runs/{run_id}/undo")
def undo_run(admin: Admin, run_id: str) -> Response:
    admin.run(run_id)
    with admin.changing(), admin.store.write() as tx:
        summary = undo.undo(tx, run_id, admin.actor)
    outcome = "Nothing could be undone." if summary.run_id == run_id else "The run is undone."
    return admin.done(outcome, f"runs/{run_id}", summary)
