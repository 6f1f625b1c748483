"""The HTTP API: a thin layer on the Python client."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPBearer
from pydantic import ConfigDict, Field

from memtend.actions.suggest import Suggestion
from memtend.client import Client
from memtend.client.session import Session
from memtend.schemas.base import Frozen
from memtend.schemas.memory import Kind
from memtend.schemas.recall import Recall
from memtend.schemas.server import TokenRole
from memtend.server.access import Caller, require
from memtend.server.state import state_of

Label = Annotated[str, Field(min_length=1, max_length=1000)]


class Body(Frozen):
    # FastAPI warns about a body whose model is built late.
    model_config = ConfigDict(defer_build=False)


class OnBehalf(Body):
    subject: Label | None = Field(None, description="A token that is bound to one needs none.")


class Question(OnBehalf):
    query: str
    budget: int = Field(2000, ge=0, le=1_000_000, description="The most tokens to return.")
    project: Label | None = None
    tech: Label | None = None
    kind: Kind | None = None
    as_of: Label | None = Field(None, description="What was true on that day: 2026-03-04.")
    limit: int | None = Field(None, ge=0, description="Only so many of the best matches.")
    only_relevant: bool = Field(False, description="Only what fits the question.")


class Chat(OnBehalf):
    chat_id: Label


class Handover(Body):
    conversations: list[dict[str, Any]] = Field(description="Native conversation records.")


class Proposal(OnBehalf):
    text: str
    kind: Kind = Kind.FACT
    project: Label | None = None
    tech: tuple[Label, ...] = ()
    replaces: Label | None = Field(None, description="The id of the memory that it updates.")


class Health(Frozen):
    status: Literal["ok"]


class Prefix(Frozen):
    text: str


class Compaction(Prefix):
    changed: bool


class Received(Frozen):
    read: int
    unchanged: int
    kept_out: int


class Problem(Frozen):
    detail: str


@dataclass(frozen=True)
class ApiContext:
    client: Client
    corpus: str
    caller: Caller

    def session(self, chat: Chat) -> Session:
        subject = self.caller.subject_for(chat.subject)
        return self.client.session(chat.chat_id, corpus=self.corpus, subject=subject)


async def _to_read(request: Request, corpus: str) -> ApiContext:
    require(request.state.caller.reaches(corpus))
    return ApiContext(state_of(request).client, corpus, request.state.caller)


ToRead = Annotated[ApiContext, Depends(_to_read)]


async def _to_suggest(context: ToRead) -> ApiContext:
    if not context.caller.role.includes(TokenRole.SUGGEST):
        raise HTTPException(HTTPStatus.FORBIDDEN, "This token may only read. That needs `suggest`.")
    return context


ToSuggest = Annotated[ApiContext, Depends(_to_suggest)]

public = APIRouter(prefix="/v1")
router = APIRouter(
    prefix="/v1/corpora/{corpus}",
    # For the OpenAPI document alone: the gate has checked the token by now.
    dependencies=[Depends(HTTPBearer(auto_error=False))],
    responses={"4XX": {"model": Problem, "description": "A refusal, with its cause."}},
)


@public.get("/health")
async def health() -> Health:
    """Answers while the server is up. It needs no token."""
    return Health(status="ok")


@router.post("/recall")
def recall(context: ToRead, asked: Question) -> Recall:
    """A block for a prompt, within the budget, and the memories in it."""
    return context.client.recall(
        asked.query,
        corpus=context.corpus,
        subject=context.caller.subject_for(asked.subject),
        budget=asked.budget,
        project=asked.project,
        tech=asked.tech,
        kind=asked.kind,
        as_of=asked.as_of,
        limit=asked.limit,
        only_relevant=asked.only_relevant,
    )


@router.post("/prefix")
def prefix(context: ToRead, chat: Chat) -> Prefix:
    """The persona and the core memory: the same bytes for a chat until it is compacted."""
    return Prefix(text=context.session(chat).prefix())


@router.post("/compaction")
def compaction(context: ToRead, chat: Chat) -> Compaction:
    """Say that a chat's history was compacted, and get its refreshed prefix."""
    session = context.session(chat)
    changed = session.compacted()
    return Compaction(text=session.prefix(), changed=changed)


@router.post("/conversations", status_code=HTTPStatus.ACCEPTED)
def hand_over(context: ToSuggest, given: Handover) -> Received:
    """Hand over conversations, which are redacted at once and curated by the next run."""
    records = given.conversations
    if subject := context.caller.subject:
        require(all(str(record.get("subject") or subject) == subject for record in records))
        records = [record | {"subject": subject} for record in records]
    reading = context.client.submit(records, corpus=context.corpus)
    return Received(read=reading.read, unchanged=reading.unchanged, kept_out=reading.kept_out)


@router.post("/suggestions")
def suggest(context: ToSuggest, proposal: Proposal) -> Suggestion:
    """Propose a memory, or a new wording for one. No agent sees it until it is let through."""
    return context.client.suggest(
        proposal.text,
        corpus=context.corpus,
        subject=context.caller.subject_for(proposal.subject),
        actor=context.caller.actor,
        kind=proposal.kind,
        project=proposal.project,
        tech=proposal.tech,
        replaces=proposal.replaces,
    )
