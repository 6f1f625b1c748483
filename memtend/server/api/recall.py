"""Routes that read what is published, and so wait for no writer."""

from fastapi import APIRouter

from memtend.client.session import Session
from memtend.schemas.live import Compaction, Prefix
from memtend.schemas.recall import Recall
from memtend.schemas.requests import Browsing, Chat, Question
from memtend.server.api.context import ToRead

router = APIRouter()


@router.post("/recall")
async def recall(context: ToRead, asked: Question) -> Recall:
    """A block for a prompt, within the budget, and the memories in it."""
    state, asked = context.state, context.on_behalf(asked)
    return await state.threads.from_the_index(state.backend.recall, context.corpus, asked)


@router.post("/browse")
async def browse(context: ToRead, asked: Browsing) -> Recall:
    """The memory by section, with ids."""
    state, asked = context.state, context.on_behalf(asked)
    return await state.threads.from_the_index(state.backend.browse, context.corpus, asked)


@router.post("/prefix")
def prefix(context: ToRead, chat: Chat) -> Prefix:
    """The persona and the core memory: the same bytes for a chat until it is compacted."""
    return context.state.backend.prefix(context.corpus, context.on_behalf(chat))


@router.post("/compaction")
async def compaction(context: ToRead, chat: Chat) -> Compaction:
    """Say that a chat's history was compacted, and get its refreshed prefix."""
    state, chat = context.state, context.on_behalf(chat)

    def refreshed() -> Compaction:
        changed = Session(chat.chat_id, context.corpus, chat.subject, state.backend).compacted()
        return Compaction(**dict(state.backend.prefix(context.corpus, chat)), changed=changed)

    return await state.threads.with_the_store(refreshed)
