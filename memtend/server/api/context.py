"""What a route knows of its request: the corpus, and a caller whose role allows the route."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Header, Request

from memtend.client.backend import Sender, Which
from memtend.schemas.requests import OnBehalf
from memtend.schemas.server import TokenRole
from memtend.server.access import Caller, require
from memtend.server.state import ServerState, state_of

Asked = TypeVar("Asked", bound=OnBehalf)
IdempotencyKey = Annotated[
    str | None, Header(description="A request that is repeated with it is not done again.")
]


@dataclass(frozen=True)
class ApiContext:
    state: ServerState
    corpus: str
    caller: Caller

    def subject(self, named: str | None) -> str | None:
        return self.state.subject_for(self.caller, named)

    def on_behalf(self, asked: Asked) -> Asked:
        return asked.but(subject=self.subject(asked.subject))

    def which(self, memory_id: str, subject: str | None) -> Which:
        return Which(self.corpus, self.subject(subject), memory_id)

    def sender(self, idempotency_key: str | None = None) -> Sender:
        return Sender(self.caller.actor, idempotency_key)


def _needing(role: TokenRole) -> Callable[[Request, str], Awaitable[ApiContext]]:
    async def context(request: Request, corpus: str) -> ApiContext:
        caller: Caller = request.state.caller
        require(caller.reaches(corpus))
        caller.require_role(role)
        return ApiContext(state_of(request), corpus, caller)

    return context


ToRead = Annotated[ApiContext, Depends(_needing(TokenRole.READ))]
ToSuggest = Annotated[ApiContext, Depends(_needing(TokenRole.SUGGEST))]
ToWrite = Annotated[ApiContext, Depends(_needing(TokenRole.WRITE))]
