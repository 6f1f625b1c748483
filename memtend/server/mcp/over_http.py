"""The MCP tools over streamable HTTP, for the caller that the gate let in."""

from typing import Any

from mcp.server.context import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from memtend.schemas.server import TokenRole
from memtend.server.access import Caller, require
from memtend.server.mcp import tools
from memtend.server.state import ServerState

PATH = "/v1/corpora/{corpus}/mcp"


class RemoteTools:
    """Stateless, so that every call shows its token and none outlives a revocation."""

    def __init__(self, state: ServerState) -> None:
        server = tools.build_server(state.client, _identify)
        server.streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=state.settings.max_body_bytes,
            # A rebound name gains nothing without a token, and a proxy brings names of its own.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )
        self.sessions: StreamableHTTPSessionManager = server.session_manager

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        caller: Caller = request.state.caller
        corpus = request.path_params["corpus"]
        require(caller.reaches(corpus))
        request.state.tool_caller = tools.ToolCaller(
            corpus=corpus,
            subject=caller.subject_for(request.query_params.get("subject") or None),
            actor=caller.actor,
            may_suggest=caller.role.includes(TokenRole.SUGGEST),
        )
        await self.sessions.handle_request(scope, receive, send)


def _identify(context: ServerRequestContext[Any, Any]) -> tools.ToolCaller:
    assert context.request, "this server is reached over HTTP alone"
    caller: tools.ToolCaller = context.request.state.tool_caller
    return caller
