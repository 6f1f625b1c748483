"""The HTTP API: a thin layer on what the Python client uses."""

from fastapi import APIRouter, Depends
from fastapi.security import HTTPBearer

from memtend.schemas.base import Frozen
from memtend.server.api import home, memories, recall

__all__ = ["guarded", "home"]


class Problem(Frozen):
    detail: str


def guarded() -> APIRouter:
    routes = APIRouter(
        # For the OpenAPI document alone: the request guard has checked the token by now.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={
            "4XX": {"model": Problem, "description": "A refusal, with its cause."},
            503: {"model": Problem, "description": "The store is busy. Nothing was written."},
        },
    )
    for module in (recall, memories):
        routes.include_router(module.router, prefix="/v1/corpora/{corpus}")
    routes.include_router(home.router)
    return routes
