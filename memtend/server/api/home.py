"""Routes that are about the whole home."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from memtend.client.backend import Sender
from memtend.schemas.base import Frozen
from memtend.schemas.erasure import Receipt
from memtend.schemas.requests import Erasing
from memtend.schemas.server import TokenRole
from memtend.server.access import Caller, require
from memtend.server.api.context import IdempotencyKey
from memtend.server.state import state_of

public = APIRouter()
router = APIRouter()


class Health(Frozen):
    status: Literal["ok"]


@public.get("/v1/health")
async def health() -> Health:
    """Answers while the server is up. It needs no token."""
    return Health(status="ok")


@router.post("/v1/erasures")
async def erase(
    request: Request, asked: Erasing, idempotency_key: IdempotencyKey = None
) -> Receipt:
    """Remove a person down to the bytes, from the token's corpora. This cannot be undone."""
    state, caller = state_of(request), _caller(request, TokenRole.WRITE)
    require(asked.corpus is None or caller.reaches(asked.corpus))
    asked = asked.but(subject=state.subject_for(caller, asked.subject))
    by = Sender(caller.actor, idempotency_key)
    return await state.threads.with_the_store(state.backend.erase, asked, by, caller.corpora)


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """Requests, latency, backlog, open reviews and spend, in Prometheus' format."""
    caller = _caller(request, TokenRole.MONITOR)
    require(caller.subject is None)
    text = state_of(request).metrics.exposition(caller.reaches)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _caller(request: Request, role: TokenRole) -> Caller:
    caller: Caller = request.state.caller
    caller.require_role(role)
    return caller
