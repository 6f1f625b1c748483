"""Routes that write memories, or read them from the store."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Json

from memtend.client.backend import Which
from memtend.schemas.live import Learnt, MemoryChange, MemoryPage, StoredMemory, Suggestion
from memtend.schemas.memory import Status
from memtend.schemas.reading import ReadOptions
from memtend.schemas.requests import (
    Correction,
    Handover,
    Label,
    Listing,
    NewCorpus,
    NewMemory,
    Proposal,
)
from memtend.schemas.server import TokenRole
from memtend.server.access import require
from memtend.server.api.context import IdempotencyKey, ToRead, ToSuggest, ToWrite

router = APIRouter()


class Received(Learnt):
    """Without `learn_now`, only the counts are given."""


class ListingInUrl(Listing):
    metadata: Json[dict[str, Any]] | None = None


@router.put("", status_code=HTTPStatus.NO_CONTENT)
async def confirm_corpus(context: ToRead, asked: NewCorpus) -> None:
    """Check that the corpus is there, with this privacy. A token reaches none that is not."""
    state = context.state
    await state.threads.with_the_store(state.backend.confirm_corpus, context.corpus, asked)


@router.post(
    "/conversations",
    status_code=HTTPStatus.ACCEPTED,
    response_model_exclude_unset=True,
    responses={200: {"model": Received, "description": "With `learn_now`: what was learnt."}},
)
async def hand_over(context: ToSuggest, given: Handover, response: Response) -> Received:
    """Hand over conversations, which are redacted at once, and curated now or by the next run."""
    from memtend.actions.submit import conversations_in

    backend, corpus = context.state.backend, context.corpus
    if given.learn_now:
        context.caller.require_role(TokenRole.WRITE)
        response.status_code = HTTPStatus.OK

    def take() -> Received:
        said = conversations_in(given.conversations, ReadOptions(), is_strict=given.learn_now)
        subjects = {named: context.subject(named) for named in {each.subject for each in said}}
        said = [each.but(subject=subjects[each.subject]) for each in said]
        if given.learn_now:
            return Received(**backend.learn_now(corpus, said).model_dump())
        reading = backend.submit(corpus, said)
        return Received(read=reading.read, unchanged=reading.unchanged, kept_out=reading.kept_out)

    threads = context.state.threads
    return await (threads.with_the_store if given.learn_now else threads.in_a_group)(take)


@router.post("/suggestions")
async def suggest(context: ToSuggest, proposal: Proposal) -> Suggestion:
    """Propose a memory, or a new wording for one. No agent sees it until it is let through."""
    state, proposal = context.state, context.on_behalf(proposal)
    return await state.threads.with_the_store(
        state.backend.suggest, context.corpus, proposal, context.sender()
    )


@router.post("/memories")
async def remember(
    context: ToWrite, note: NewMemory, idempotency_key: IdempotencyKey = None
) -> StoredMemory:
    """Store a subject's memory, to be recalled at once. One for everyone is only suggested."""
    state, note = context.state, context.on_behalf(note)
    return await state.threads.in_a_group(
        state.backend.remember, context.corpus, note, context.sender(idempotency_key)
    )


@router.get("/memories")
async def list_memories(context: ToRead, listing: Annotated[ListingInUrl, Query()]) -> MemoryPage:
    """A page of the subject's own memories, newest first. `metadata` is a JSON object."""
    state, listing = context.state, context.on_behalf(listing)
    return await state.threads.with_the_store(state.backend.memories, context.corpus, listing)


@router.get("/memories/{memory_id}")
async def get(context: ToRead, memory_id: str, subject: Label | None = None) -> StoredMemory:
    """One of the subject's memories."""
    state, which = context.state, context.which(memory_id, subject)
    memory = await state.threads.with_the_store(state.backend.get, which)
    # A token that cannot write has never been shown what waits for review.
    require(memory.status is Status.ACTIVE or context.caller.role is TokenRole.WRITE)
    return memory


@router.get("/memories/{memory_id}/history")
async def history(
    context: ToWrite, memory_id: str, subject: Label | None = None
) -> list[MemoryChange]:
    """A memory's changes, oldest first, even once it is deleted."""
    state, which = context.state, context.which(memory_id, subject)
    return await state.threads.with_the_store(state.backend.history, which)


@router.patch("/memories/{memory_id}")
async def update(
    context: ToWrite, memory_id: str, correction: Correction, idempotency_key: IdempotencyKey = None
) -> StoredMemory:
    """Correct a subject's memory. For one that is for everyone, it makes a suggestion."""
    state, correction = context.state, context.on_behalf(correction)
    which, by = (
        Which(context.corpus, correction.subject, memory_id),
        context.sender(idempotency_key),
    )
    return await state.threads.in_a_group(state.backend.update, which, correction, by)


@router.delete("/memories/{memory_id}")
async def delete(
    context: ToWrite,
    memory_id: str,
    subject: Label | None = None,
    idempotency_key: IdempotencyKey = None,
) -> StoredMemory:
    """Delete a subject's memory, and give it back."""
    state, which = context.state, context.which(memory_id, subject)
    return await state.threads.in_a_group(
        state.backend.delete, which, context.sender(idempotency_key)
    )
