"""An agent's hand-over of conversations, for the next run to curate."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars

from memtend.errors import InputError
from memtend.home import Home
from memtend.pipeline.extract.intake import ConversationIntake
from memtend.rules.corpus_gates import require_enabled
from memtend.schemas.conversation import Conversation
from memtend.schemas.run import Reading
from memtend.sources.reader import conversations_from_frame, parse_conversation
from memtend.store.database import Store
from memtend.store.tables import corpora


def submit(home: Home, name: str, given: Iterable[Mapping[str, Any]] | polars.DataFrame) -> Reading:
    """If one record cannot be read, none is stored."""
    store, policy = Store(home), home.policy(name)
    with store.read() as tx:
        corpus = corpora.get(tx, name)
    require_enabled(corpus)
    if isinstance(given, polars.DataFrame):
        conversations = list(conversations_from_frame(given, policy.read))
    else:
        records = [given] if isinstance(given, Mapping) else given
        conversations = [_parsed(record, n) for n, record in enumerate(records, start=1)]
    return ConversationIntake(store, corpus, policy, live=True).take(conversations)


def _parsed(record: Mapping[str, Any] | Conversation, number: int) -> Conversation:
    try:
        return record if isinstance(record, Conversation) else parse_conversation(record)
    except InputError as error:
        raise InputError(f"Record {number}: {error} Nothing was stored.") from None
