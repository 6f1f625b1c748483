"""The MCP tools over streamable HTTP, for the caller that the gate let in."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from memtend.schemas.server import TokenRole
from memtend.server.access import Caller, require
from memtend.server.mcp import tools
from memtend.server.state import ServerState

PATH = "/v1/corpora/{corpus}/mcp"
_LOOPBACK = re.compile(r"http://(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?")
# A model writes these calls. The library words an error for each bad item of a larger one.
_MOST_BYTES = 200_000


class RemoteTools:
    """Stateless, so that every call shows its token and none outlives a revocation."""

    def __init__(self, state: ServerState) -> None:
        self._state = state
        self._sessions = {may_write: self._served(may_write) for may_write in (False, True)}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._sessions[False].run(), self._sessions[True].run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        self._require_known_origin(request)
        caller: Caller = request.state.caller
        corpus = request.path_params["corpus"]
        require(caller.reaches(corpus))
        caller.require_role(TokenRole.READ)
        subject = self._state.subject_for(caller, request.query_params.get("subject") or None)
        request.state.tool_caller = tools.ToolCaller(
            corpus, subject, caller.actor, may_suggest=caller.role.includes(TokenRole.SUGGEST)
        )
        may_write = caller.role is TokenRole.WRITE and await self._state.threads.from_the_index(
            self._state.backend.reaches_only, subject, corpus
        )
        await self._sessions[may_write].handle_request(scope, receive, send)

    def _served(self, may_write: bool) -> StreamableHTTPSessionManager:
        state = self._state
        server = tools.build_server(state.client, _identify, state.threads, may_write=may_write)
        server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=min(state.settings.max_body_bytes, _MOST_BYTES),
            # This would check Host too, where a proxy brings names of its own.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        return server.session_manager

    def _require_known_origin(self, request: Request) -> None:
        """Only browsers send one. After DNS rebinding it matches Host, but is no loopback name."""
        if (origin := request.headers.get("origin")) is None:
            return
        is_own = origin == f"http://{request.headers.get('host')}" and _LOOPBACK.fullmatch(origin)
        if not is_own and origin not in self._state.settings.allowed_origins:
            raise HTTPException(
                HTTPStatus.FORBIDDEN, "That origin is not in `server.allowed_origins`."
            )


def _identify(context: ServerRequestContext[Any, Any]) -> tools.ToolCaller:
    assert context.request, "this server is reached over HTTP alone"
    caller: tools.ToolCaller = context.request.state.tool_caller
    return caller
