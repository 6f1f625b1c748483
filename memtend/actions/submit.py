"""An agent's hand-over of conversations, to be curated by the next run or at once."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import polars

from memtend.errors import InputError
from memtend.home import Home
from memtend.pipeline.extract.intake import ConversationIntake
from memtend.rules.corpus_gates import require_enabled
from memtend.schemas.conversation import Conversation
from memtend.schemas.metadata import checked_metadata
from memtend.schemas.policy import Policy
from memtend.schemas.reading import ReadOptions
from memtend.schemas.run import Reading
from memtend.sources.reader import conversations_from_frame, parse_conversation
from memtend.store.database import Store
from memtend.store.tables import corpora


def conversations_in(
    given: Iterable[Mapping[str, Any]] | polars.DataFrame, read: ReadOptions, *, is_strict: bool
) -> list[Conversation]:
    """Unless `is_strict`, metadata that cannot be kept is left out, as many logs have some."""
    if isinstance(given, polars.DataFrame):
        return [each for each in conversations_from_frame(given, read) if each.messages]
    records = [given] if isinstance(given, Mapping) else given
    parsed = (_parsed(record, n, is_strict) for n, record in enumerate(records, start=1))
    return [each for each in parsed if each.messages]


def submit_all(
    home: Home, name: str, handovers: Sequence[Sequence[Conversation]], policy: Policy | None = None
) -> list[Reading]:
    store = Store(home)
    with store.read() as tx:
        corpus = corpora.get(tx, name)
    require_enabled(corpus)
    intake = ConversationIntake(store, corpus, policy or home.policy(name), live=True)
    return intake.take_each(handovers)


def _parsed(record: Mapping[str, Any] | Conversation, number: int, is_strict: bool) -> Conversation:
    if isinstance(record, Conversation):
        return record
    try:
        conversation = parse_conversation(record)
        with suppress(*(() if is_strict else (InputError,))):
            conversation = conversation.but(metadata=checked_metadata(record.get("metadata") or {}))
    except InputError as error:
        raise InputError(f"Record {number}: {error} Nothing was stored.") from None
    return conversation
