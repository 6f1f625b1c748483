"""Freezing each chat's prompt prefix, and the two things that thaw it: compaction and erasure."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from cachetools import LRUCache

from memtend.errors import BusyError, InputError, MemtendError, OvertakenError
from memtend.home import Home, replace_file
from memtend.recall.block import render_core
from memtend.recall.index import Index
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
# If the store is busy for longer, the prefix is made from the index and stored afterwards.
_WAIT_SECONDS = 0.1

# A chat, the number of erasures, and the last sign of a compaction.
_Key = tuple[ChatKey, int, bytes]

_log = logging.getLogger("memtend")


class Prefixes:
    def __init__(self, home: Home, indexes: IndexCache) -> None:
        self._home, self._indexes, self._store = home, indexes, Store(home)
        # Rewritten whenever a snapshot advances, which is how other processes hear of it.
        self._signal = home.private / "compacted"
        # Each prefix, and when the store was last asked for it.
        self._given = LRUCache[_Key, tuple[Snapshot, float]](_CACHED_CHATS)
        self._giving = threading.Lock()
        self._later = ThreadPoolExecutor(1, "memtend-prefixes")

    def of(self, corpus: str, chat_id: str, subject: str | None) -> Snapshot:
        # An erasure raises the epoch before it takes its marker away, so look in this order.
        erasing = self._home.erasing.exists()
        loaded = self._indexes.latest(corpus)
        chat = self._chat(loaded, corpus, chat_id, subject)
        key = (chat, loaded.about.epoch, self._last_signal())
        with self._giving:
            given, asked_at = (None, 0.0) if erasing else self._given.get(key, (None, 0.0))
        if given and time.time() - asked_at < _CACHE_SECONDS:
            return given
        try:
            given = self._frozen(
                Store(self._home, wait=_WAIT_SECONDS), loaded, chat, subject, given
            )
        except OvertakenError:
            return self._stopgap(loaded, corpus, subject)
        except BusyError:
            core = _chosen(self._home, loaded.index, corpus, subject, datetime.now(UTC))
            given = given or _snapshot(self._persona(corpus), core)
            if erasing:
                return given
            self._later.submit(self._freeze_later, key, loaded, subject, given)
        with self._giving:
            self._given[key] = given, time.time()
        return given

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

    def _frozen(
        self,
        store: Store,
        loaded: LoadedIndex,
        chat: ChatKey,
        subject: str | None,
        given: Snapshot | None,
    ) -> Snapshot:
        """The stored snapshot. If there is none, the one that was `given`, or else a new one."""
        with store.write(published=False) as tx:
            if stored := snapshots.find(tx, chat):
                snapshots.keep_alive(tx, chat)
                return stored
            tombstones.require_epoch(tx, chat.corpus, loaded.about.epoch)
            first = given or _snapshot(
                self._persona(chat.corpus), _core(tx, loaded, chat.corpus, subject)
            )
            snapshots.save(tx, chat, first)
        return first

    def _freeze_later(
        self, key: _Key, loaded: LoadedIndex, subject: str | None, given: Snapshot
    ) -> None:
        """If the chat turns out to have a prefix already, that one is given from then on."""
        try:
            stored = self._frozen(self._store, loaded, key[0], subject, given)
        except (MemtendError, OSError) as error:
            _log.warning("memtend could not store a prefix: %s", error)
        else:
            with self._giving:
                self._given[key] = stored, time.time()

    def _stopgap(self, loaded: LoadedIndex, corpus: str, subject: str | None) -> Snapshot:
        """Until an erasure is published: the core without what it removed, frozen nowhere."""
        try:
            with Store(self._home, wait=_WAIT_SECONDS).read() as tx:
                core = _core(tx, loaded, corpus, subject)
        except BusyError:
            index = self._indexes.latest(corpus).index
            core = _chosen(self._home, index, corpus, subject, datetime.now(UTC))
        return _snapshot(self._persona(corpus), core)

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
    core = _chosen(tx.home, loaded.published, corpus, subject, tx.now)
    stored = memories.by_id(tx, (memory.id for memory in core))
    texts = {memory.id: memory.text for memory in stored.values() if memory.is_standing}
    return [memory.but(text=texts[memory.id]) for memory in core if memory.id in texts]


def _chosen(
    home: Home, index: Index, corpus: str, subject: str | None, now: datetime
) -> list[Recalled]:
    core = index.core(subject=subject, now=now)
    if profile := index.profile(subject=subject, now=now):
        budgets = home.policy(corpus).forgetting
        room = budgets.core_tokens - sum(count_tokens(memory.text) for memory in core)
        core += _as_many_as_fit(profile, min(room, budgets.profile_tokens))
    return core


def _as_many_as_fit(profile: Sequence[Recalled], tokens: int) -> Iterator[Recalled]:
    for memory in profile:
        if count_tokens(memory.text) <= tokens:
            tokens -= count_tokens(memory.text)
            yield memory


def _snapshot(persona: str, core: Sequence[Recalled]) -> Snapshot:
    ids = tuple(memory.id for memory in core)
    return Snapshot(persona=persona, core=render_core(core), memory_ids=ids)
