"""One chat's view of memory."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from memtend.client.prefixes import Prefixes
from memtend.client.usage import Usage
from memtend.errors import MemtendError
from memtend.recall.messages import has_recall, latest_question, led_by, with_prefix
from memtend.schemas.recall import Recall
from memtend.store.tables.snapshots import Snapshot

_log = logging.getLogger("memtend")


@dataclass(frozen=True)
class Session:
    """Made by `Client.session`. It holds no state, so one for each request is as good as one."""

    chat_id: str
    corpus: str
    subject: str | None
    _prefixes: Prefixes
    _usage: Usage
    _recall: Callable[..., Recall]

    def prefix(self) -> str:
        """The persona and the core memory, frozen at first use so that prompt caches hit."""
        return self._snapshot().text

    def compacted(self) -> bool:
        """Say that the chat's history was compacted. Returns whether the prefix has changed.

        The provider's cache is lost at that moment anyway, so a refresh costs nothing.
        """
        try:
            return self._prefixes.refresh(self.corpus, self.chat_id, self.subject)
        except (MemtendError, OSError) as error:
            _log.warning("memtend could not refresh a prefix, and keeps the old one: %s", error)
            return False

    def inject(
        self, messages: Iterable[Any], *, budget: int = 2000, project: str | None = None
    ) -> list[Any]:
        """A copy of the messages with the prefix, and a recall for the latest user message.

        If memory cannot be read, the chat goes on without it.
        """
        given = list(messages)
        try:
            return self._injected(list(given), budget, project)
        except (MemtendError, OSError) as error:
            _log.warning("memtend could not read memory, and added none: %s", error)
            return given

    def _injected(self, messages: list[Any], budget: int, project: str | None) -> list[Any]:
        snapshot = self._snapshot()
        position, question = latest_question(messages) or (0, "")
        if question and not has_recall(question):
            found = self._recall(
                question, budget=budget, project=project, exclude=snapshot.memory_ids
            )
            if found.text:
                messages[position] = led_by(messages[position], found.text)
        return with_prefix(messages, snapshot.text)

    def _snapshot(self) -> Snapshot:
        snapshot = self._prefixes.of(self.corpus, self.chat_id, self.subject)
        self._usage.served(self.corpus, snapshot.memory_ids)
        return snapshot
