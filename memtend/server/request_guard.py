"""What every request passes before its body is read, and the headers of every response."""

import time
from http import HTTPMethod, HTTPStatus

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memtend.errors import MemtendError
from memtend.server.access import Caller
from memtend.server.error_responses import is_for_api, refuse
from memtend.server.state import ServerState
from memtend.store.tables import tokens

# These say nothing about the home.
_OPEN_TO_ALL = ("/v1/health", "/v1/openapi.json")

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Erasure cannot reach a browser's cache.
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class RequestGuard:
    def __init__(self, app: ASGIApp, state: ServerState) -> None:
        self._app, self._state = app, state

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        began = time.perf_counter()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                self._count(scope, message["status"], time.perf_counter() - began)
            await send(message)

        request, answer = Request(scope), self._app
        request.state.memtend = self._state
        try:
            await self._admit(request)
        except (HTTPException, MemtendError) as error:
            answer = refuse(request, error)
        return await answer(scope, receive, send_with_headers)

    def _count(self, scope: Scope, status: int, seconds: float) -> None:
        """By the route's name, since a path may hold anything."""
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        route = getattr(scope.get("route"), "name", "none")
        self._state.metrics.count(method, route, status, seconds)

    async def _admit(self, request: Request) -> None:
        if not is_for_api(request):
            _require_own_page(request)
        elif request.scope["path"] not in _OPEN_TO_ALL:
            request.state.caller = self._bearer(request)
        if int(request.headers.get("content-length", 0)) > self._state.settings.max_body_bytes:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    def _bearer(self, request: Request) -> Caller:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        caller = self._state.tokens.find(tokens.digest(secret.strip()))
        if scheme.lower() != "bearer" or caller is None:
            raise HTTPException(
                HTTPStatus.UNAUTHORIZED,
                "The token is missing, unknown or revoked. Send `Authorization: Bearer TOKEN` "
                "with one from `memtend token create`.",
                headers={"WWW-Authenticate": "Bearer"},
            )
        self._state.rate_limiter.spend(caller.actor)
        return caller


def _require_own_page(request: Request) -> None:
    """Browsers say where a form came from. This also covers the sign-in form, which has no key."""
    if request.method in ("GET", "HEAD"):
        return
    if relation := request.headers.get("sec-fetch-site"):
        is_own = relation in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        is_own = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_own:
        raise HTTPException(HTTPStatus.FORBIDDEN, "That form came from another site.")
