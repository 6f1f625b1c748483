"""Erasure. The flow is given a request's id, so Prefect never learns whom it is about."""

from prefect import flow

from memtend.actions.erase import carry_out, finish_pending
from memtend.flows.runtime.artifacts import show_erasures
from memtend.flows.runtime.parameters import HomePath, RequestId
from memtend.flows.runtime.supervision import supervised
from memtend.home import Home
from memtend.schemas.erasure import Receipt


@flow(name="erase", flow_run_name="erase", persist_result=False)
@supervised
def erase(home: HomePath, request_id: RequestId = None) -> list[Receipt]:
    """Carry out recorded erasure requests, and rewrite the files that held the text."""
    receipts = [carry_out(Home(home), request_id)] if request_id else finish_pending(Home(home))
    show_erasures(receipts)
    return receipts
