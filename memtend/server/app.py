"""One application: the API under /v1, and the review page everywhere else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from memtend.errors import MemtendError
from memtend.home import Home
from memtend.server import api
from memtend.server.error_responses import refuse
from memtend.server.mcp import over_http
from memtend.server.pages import corpora, memories, queue, runs, sign_in, timeline
from memtend.server.request_guard import RequestGuard
from memtend.server.state import ServerState


def build_app(home: Home, owners_secret: str | None = None) -> FastAPI:
    """Whoever has `owners_secret` is an operator of every corpus, for as long as the app lives."""
    state = ServerState(home, owners_secret)
    tools = over_http.RemoteTools(state)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with state.client:
            async with tools.running():
                yield

    app = FastAPI(
        lifespan=lifespan,
        title="memtend",
        version=version("memtend"),
        openapi_url="/v1/openapi.json",
        # FastAPI's own documentation pages load scripts from outside hosts.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        middleware=[
            Middleware(RequestGuard, state),
            # The gate goes by the declared length. This counts a body that declares none.
            Middleware(RequestBodyLimitMiddleware, state.settings.max_body_bytes),
        ],
    )
    for expected in (HTTPException, RequestValidationError, MemtendError):
        app.add_exception_handler(expected, refuse)
    app.include_router(api.home.public)
    app.include_router(api.guarded())
    app.router.routes.append(Route(over_http.PATH, tools, methods=["POST"]))
    app.include_router(_pages(), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "pages" / "static"))
    return app


def _pages() -> APIRouter:
    pages = APIRouter()
    pages.include_router(sign_in.router)
    pages.include_router(corpora.front)
    for module in (queue, memories, timeline, runs, corpora):
        pages.include_router(module.router, prefix="/corpora/{corpus}")
    return pages
