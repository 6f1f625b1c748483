"""Counting what agents are served, for the forgetting policy, without making them wait."""

import atexit
import logging
import threading
from collections.abc import Iterable
from datetime import UTC, date, datetime
from weakref import WeakSet

from memtend.errors import MemtendError
from memtend.home import Home
from memtend.schemas.base import count_tokens
from memtend.schemas.recall import Recall
from memtend.store.database import Store
from memtend.store.tables import uses

FLUSH_SECONDS = 30.0

_log = logging.getLogger("memtend")


class UseCounter:
    """Counts in memory, and writes one transaction from a timer, on `flush` and at exit."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._tallies: dict[tuple[str, date], uses.DailyUse] = {}
        self._timer: threading.Timer | None = None
        self._counting, self._writing = threading.Lock(), threading.Lock()
        _live.add(self)

    def served(self, corpus: str, memory_ids: Iterable[str]) -> None:
        with self._counting:
            self._tally(corpus).recalls.update(memory_ids)

    def answered(self, corpus: str, query: str, found: Recall) -> None:
        """Only a real match counts as use, or whatever fits a budget would never be forgotten."""
        with self._counting:
            tally = self._tally(corpus)
            tally.recalls.update(memory.id for memory in found.memories if memory.is_match)
            tally.queries += 1
            tally.query_tokens += count_tokens(query)
            tally.recalled_tokens += count_tokens(found.text)

    def flush(self) -> None:
        with self._writing:
            with self._counting:
                tallies, self._tallies = self._tallies, {}
                if self._timer:
                    self._timer.cancel()
                self._timer = None
            if not tallies or not self._home.exists():
                return
            try:
                with Store(self._home).write(published=False) as tx:
                    for (corpus, day), tally in tallies.items():
                        uses.add(tx, corpus, day, tally)
            except (MemtendError, OSError) as error:
                _log.warning("memtend could not record which memories were used: %s", error)

    def _tally(self, corpus: str) -> uses.DailyUse:
        # A forked process inherits the timer, but not its thread.
        if not (self._timer and self._timer.is_alive()):
            self._timer = threading.Timer(FLUSH_SECONDS, self.flush)
            self._timer.daemon = True
            self._timer.start()
        now = datetime.now(UTC)
        tally = self._tallies.setdefault((corpus, now.date()), uses.DailyUse(now))
        tally.last_recalled_at = now
        return tally


_live: WeakSet[UseCounter] = WeakSet()


@atexit.register
def _flush_all() -> None:
    for usage in list(_live):
        usage.flush()
