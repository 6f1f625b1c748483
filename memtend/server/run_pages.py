"""Runs: what each changed, applying a saved plan, and undo."""

from fastapi import APIRouter
from starlette.responses import Response

from memtend.server.desk import AtDesk, PageNumber
from memtend.stages import replaying
from memtend.warehouse import browsing, plans, runs
from memtend.warehouse.browsing import Page

router = APIRouter()


@router.get("/runs")
def list_(desk: AtDesk, page: PageNumber = 1) -> Response:
    desk.require_whole_corpus()
    with desk.store.read() as tx:
        found = browsing.runs(tx, desk.corpus.name, page)
    return desk.show("runs", page=found)


@router.get("/runs/{run_id}")
def show(desk: AtDesk, run_id: str, page: PageNumber = 1, plan_page: PageNumber = 1) -> Response:
    run = desk.run(run_id)
    with desk.store.read() as tx:
        summary, applied = runs.summarise(tx, run_id), browsing.entries(tx, run_id, page)
        planned = [change for plan in plans.waiting(tx, run_id) for change in plan.changes]
    return desk.show(
        "run", run=run, summary=summary, applied=applied, planned=Page.of(planned, plan_page)
    )


@router.post("/runs/{run_id}/apply")
def apply(desk: AtDesk, run_id: str) -> Response:
    desk.run(run_id)
    with desk.changing(), desk.store.write() as tx:
        summary = replaying.apply_saved(tx, run_id, desk.actor)
    return desk.done("Applied.", f"runs/{run_id}", summary)


@router.post("/runs/{run_id}/undo")
def undo(desk: AtDesk, run_id: str) -> Response:
    desk.run(run_id)
    with desk.changing(), desk.store.write() as tx:
        summary = replaying.undo(tx, run_id, desk.actor)
    outcome = "Nothing could be undone." if summary.run_id == run_id else "The run is undone."
    return desk.done(outcome, f"runs/{run_id}", summary)
