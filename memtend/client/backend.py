"""What a client needs of a home, be it on this machine or behind a server."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from memtend.schemas.conversation import Conversation
from memtend.schemas.erasure import Receipt
from memtend.schemas.live import (
    Learnt,
    MemoryChange,
    MemoryPage,
    Prefix,
    StoredMemory,
    Suggestion,
)
from memtend.schemas.reading import ReadOptions
from memtend.schemas.recall import Recall
from memtend.schemas.requests import (
    Browsing,
    Chat,
    Correction,
    Erasing,
    Listing,
    NewCorpus,
    NewMemory,
    Proposal,
    Question,
)
from memtend.schemas.run import Reading


class Which(NamedTuple):
    """One memory, as one subject may reach it."""

    corpus: str
    subject: str | None
    memory_id: str


class Sender(NamedTuple):
    # Over HTTP the token's name takes its place.
    actor: str
    idempotency_key: str | None = None


class Backend(Protocol):
    def create_corpus(self, corpus: str, asked: NewCorpus) -> None: ...
    def recall(self, corpus: str, asked: Question) -> Recall: ...
    def browse(self, corpus: str, asked: Browsing) -> Recall: ...
    def prefix(self, corpus: str, chat: Chat) -> Prefix: ...
    def compacted(self, corpus: str, chat: Chat) -> bool: ...
    def read_options(self, corpus: str) -> ReadOptions: ...
    def submit(self, corpus: str, said: Sequence[Conversation]) -> Reading: ...
    def learn_now(self, corpus: str, said: Sequence[Conversation]) -> Learnt: ...
    def suggest(self, corpus: str, proposal: Proposal, by: Sender) -> Suggestion: ...
    def remember(self, corpus: str, note: NewMemory, by: Sender) -> StoredMemory: ...
    def get(self, which: Which) -> StoredMemory: ...
    def memories(self, corpus: str, listing: Listing) -> MemoryPage: ...
    def history(self, which: Which) -> list[MemoryChange]: ...
    def update(self, which: Which, correction: Correction, by: Sender) -> StoredMemory: ...
    def delete(self, which: Which, by: Sender) -> StoredMemory: ...
    def erase(self, asked: Erasing, by: Sender) -> Receipt: ...
    def close(self) -> None: ...
