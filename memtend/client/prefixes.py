"""Freezing each chat's prompt prefix, and the two things that thaw it: compaction and erasure."""

import time
from collections.abc import Iterator, Sequence
from functools import lru_cache

from memtend.errors import InputError, OvertakenError
from memtend.home import Home, replace_file
from memtend.recall.block import render_core
from memtend.recall.index_cache import IndexCache, LoadedIndex
from memtend.schemas.base import count_tokens
from memtend.schemas.memory import new_id
from memtend.schemas.policy import Privacy
from memtend.schemas.recall import Recalled
from memtend.store.database import Store, Transaction
from memtend.store.tables import memories, snapshots, tombstones
from memtend.store.tables.snapshots import ChatKey, Snapshot

_CACHED_CHATS = 1024
# Going back to the store this often keeps a snapshot that is in use from expiring.
_CACHE_SECONDS = 3600


class Prefixes:
    def __init__(self, home: Home, indexes: IndexCache) -> None:
        self._home, self._indexes, self._store = home, indexes, Store(home)
        # Rewritten whenever a snapshot advances, which is how other processes hear of it.
        self._signal = home.private / "compacted"
        self._cached = lru_cache(_CACHED_CHATS)(self._frozen)

    def of(self, corpus: str, chat_id: str, subject: str | None) -> Snapshot:
        # An erasure raises the epoch before it takes its marker away, so look in this order.
        erasing = self._home.erasing.exists()
        loaded = self._indexes.latest(corpus)
        chat = self._chat(loaded, corpus, chat_id, subject)
        state = (loaded.about.epoch, self._last_signal(), time.time() // _CACHE_SECONDS)
        try:
            return (self._frozen if erasing else self._cached)(chat, subject, state)
        except OvertakenError:
            return self._stopgap(loaded, corpus, subject)

    def refresh(self, corpus: str, chat_id: str, subject: str | None) -> bool:
        loaded = self._indexes.latest(corpus)
        chat = self._chat(loaded, corpus, chat_id, subject)
        with self._store.write(published=False) as tx:
            if not (old := snapshots.find(tx, chat)):
                return False
            tombstones.require_epoch(tx, corpus, loaded.about.epoch)
            new = _snapshot(self._persona(corpus, old.persona), _core(tx, loaded, corpus, subject))
            if new.text == old.text:
                return False
            snapshots.save(tx, chat, new.but(version=old.version + 1))
            # Whoever sees the signal before the commit waits for the store's lock.
            replace_file(self._signal, new_id())
        return True

    def _frozen(self, chat: ChatKey, subject: str | None, _state: object) -> Snapshot:
        """The stored snapshot, made now if there is none. `_state` is there to key the cache."""
        loaded = self._indexes.latest(chat.corpus)
        with self._store.write(published=False) as tx:
            if stored := snapshots.find(tx, chat):
                snapshots.keep_alive(tx, chat)
                return stored
            tombstones.require_epoch(tx, chat.corpus, loaded.about.epoch)
            first = _snapshot(self._persona(chat.corpus), _core(tx, loaded, chat.corpus, subject))
            snapshots.save(tx, chat, first)
        return first

    def _stopgap(self, loaded: LoadedIndex, corpus: str, subject: str | None) -> Snapshot:
        """Until an erasure is published: the core without what it removed, frozen nowhere."""
        with self._store.read() as tx:
            return _snapshot(self._persona(corpus), _core(tx, loaded, corpus, subject))

    def _chat(self, loaded: LoadedIndex, corpus: str, chat_id: str, subject: str | None) -> ChatKey:
        # In a shared corpus, everyone who speaks in a chat has the same prefix.
        owner = subject if loaded.about.privacy is Privacy.PERSONAL else None
        return ChatKey(corpus, self._home.keyed("chat", chat_id), self._home.subject_hash(owner))

    def _persona(self, corpus: str, if_missing: str = "") -> str:
        path = self._home.persona(corpus)
        try:
            return path.read_text(encoding="utf-8-sig").strip()
        except FileNotFoundError:
            return if_missing
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8. Save it again in that encoding.") from None

    def _last_signal(self) -> bytes:
        try:
            return self._signal.read_bytes()
        except FileNotFoundError:
            return b""


def _core(tx: Transaction, loaded: LoadedIndex, corpus: str, subject: str | None) -> list[Recalled]:
    """As the store words it: a prefix is kept, so it must not lack a rule that is being edited."""
    core = loaded.published.core(subject=subject, now=tx.now)
    if profile := loaded.published.profile(subject=subject, now=tx.now):
        budgets = tx.home.policy(corpus).forgetting
        room = budgets.core_tokens - sum(count_tokens(memory.text) for memory in core)
        core += _as_many_as_fit(profile, min(room, budgets.profile_tokens))
    stored = memories.by_id(tx, (memory.id for memory in core))
    texts = {memory.id: memory.text for memory in stored.values() if memory.is_standing}
    return [memory.but(text=texts[memory.id]) for memory in core if memory.id in texts]


def _as_many_as_fit(profile: Sequence[Recalled], tokens: int) -> Iterator[Recalled]:
    for memory in profile:
        if count_tokens(memory.text) <= tokens:
            tokens -= count_tokens(memory.text)
            yield memory


def _snapshot(persona: str, core: Sequence[Recalled]) -> Snapshot:
    ids = tuple(memory.id for memory in core)
    return Snapshot(persona=persona, core=render_core(core), memory_ids=ids)
