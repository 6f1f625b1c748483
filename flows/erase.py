"""Erasure. The flow is given a request's id, so Prefect never learns whom it is about."""

from typing import Annotated

from prefect import flow
from pydantic import Field

from memtend.flows.parameters import HomePath
from memtend.home import Home
from memtend.schemas.erasure import Receipt
from memtend.stages.erasing import carry_out, finish_pending
from memtend.tasks.stage import withholding

RequestId = Annotated[
    str | None, Field(description="A recorded request. By default, every unfinished one.")
]


@flow(name="erase", flow_run_name="erase", persist_result=False)
@withholding()
def erase(home: HomePath, request_id: RequestId = None) -> list[Receipt]:
    """Carry out recorded erasure requests, and rewrite the files that held the text."""
    Home(home).require()
    return [carry_out(Home(home), request_id)] if request_id else finish_pending(Home(home))
