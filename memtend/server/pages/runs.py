"""Runs: what each changed, applying or rejecting its plan, and undo."""

from collections.abc import Callable

from fastapi import APIRouter
from starlette.responses import Response

from memtend.actions import saved_plans, undo
from memtend.errors import GateError
from memtend.schemas.run import RunStatus
from memtend.server.pages.corpus_admin import Admin, CorpusAdmin, PageNumber, notice_of
from memtend.server.pages.sessions import Notice
from memtend.store.database import Transaction
from memtend.store.queries import history, run_log
from memtend.store.queries.paging import Page
from memtend.store.tables import memories, plans, reversals, runs

router = APIRouter()


@router.get("/runs")
def list_(admin: Admin, words: str = "", page: PageNumber = 1) -> Response:
    admin.require_whole_corpus()
    with admin.store.read() as tx:
        found = run_log.runs(tx, admin.corpus.name, words, page)
        outlines = run_log.outlines(tx, [run.id for run in found.rows])
    return admin.show("runs", page=found, outlines=outlines, words=words)


@router.get("/runs/{run_id}")
def show(
    admin: Admin,
    run_id: str,
    page: PageNumber = 1,
    plan_page: PageNumber = 1,
    answer_page: PageNumber = 1,
    left_page: PageNumber = 1,
) -> Response:
    run = admin.run(run_id)
    with admin.store.read() as tx:
        waiting = saved_plans.waiting_steps(tx, run_id)
        steps = waiting or [step for plan in plans.rejected(tx, run_id) for step in plan.steps]
        holding = [step for step in steps if not step.refusal]
        is_partly_undone = run.status is RunStatus.PARTLY_UNDONE
        left = Page.of(undo.remaining(tx, run_id).left if is_partly_undone else [], left_page)
        left_ids = [each.memory_id for each in left.rows]
        values = {
            "summary": runs.summarise(tx, run_id),
            "applied": run_log.entries(tx, run_id, page),
            "answers": run_log.answers(tx, run_id, answer_page),
            "can_apply": bool(waiting or plans.waiting(tx, run_id)),
            "planned": Page.of([step for step in holding if step.changes], plan_page),
            "planned_changes": sum(c.is_counted for step in holding for c in step.changes),
            "planned_questions": sum(bool(step.question) for step in holding),
            "outdated": len(steps) - len(holding),
            "left": left,
            "staying": memories.by_id(tx, left_ids),
            "last_changes": history.last_changes(tx, left_ids),
            "expired": history.expired_removals(tx, run_id),
            "undoes": reversals.target_of(tx, run_id),
            "undos": run_log.undos_of(tx, run_id),
        }
    return admin.show("run", run=run, is_switch=run.flow in undo.SWITCHES, **values)


@router.post("/runs/{run_id}/apply")
def apply(admin: Admin, run_id: str) -> Response:
    def apply_plan(tx: Transaction) -> Notice:
        summary = saved_plans.apply_saved(tx, run_id, admin.actor)
        return Notice(text=summary.notes[0]) if summary.notes else notice_of("Applied.", summary)

    return _act(admin, run_id, apply_plan)


@router.post("/runs/{run_id}/reject")
def reject(admin: Admin, run_id: str) -> Response:
    outcome = "Rejected. Its losses will not be proposed again."
    return _act(admin, run_id, lambda tx: notice_of(outcome, saved_plans.reject_held(tx, run_id)))


@router.post("/runs/{run_id}/undo")
def undo_run(admin: Admin, run_id: str) -> Response:
    def reverse(tx: Transaction) -> Notice:
        summary = undo.undo(tx, run_id, admin.actor)
        if summary.run_id == run_id:
            raise GateError(f"Nothing could be undone. {' '.join(summary.findings[:5])}")
        # The page lists what is left.
        outcome = "The run is partly undone." if summary.findings else "The run is undone."
        return notice_of(outcome, summary.but(findings=()))

    return _act(admin, run_id, reverse)


def _act(admin: CorpusAdmin, run_id: str, change: Callable[[Transaction], Notice]) -> Response:
    def in_one_transaction() -> Notice:
        with admin.store.write() as tx:
            return change(tx)

    admin.run(run_id)
    return admin.act(in_one_transaction, f"runs/{run_id}", lambda: show(admin, run_id))
