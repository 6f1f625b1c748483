"""One chat's view of memory."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from memtend.client.backend import Backend
from memtend.errors import MemtendError
from memtend.recall.messages import has_recall, latest_question, led_by, with_prefix
from memtend.schemas.requests import Chat, Question

_log = logging.getLogger("memtend")


@dataclass(frozen=True)
class Session:
    """Made by `Client.session`. It holds no state, so one for each request is as good as one."""

    chat_id: str
    corpus: str
    subject: str | None
    _backend: Backend

    def prefix(self) -> str:
        """The persona and the core memory, frozen at first use so that prompt caches hit."""
        return self._backend.prefix(self.corpus, self._chat).text

    def compacted(self) -> bool:
        """Say that the chat's history was compacted. Returns whether the prefix has changed.

        The provider's cache is lost at that moment anyway, so a refresh costs nothing.
        """
        try:
            return self._backend.compacted(self.corpus, self._chat)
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
        prefix = self._backend.prefix(self.corpus, self._chat)
        position, question = latest_question(messages) or (0, "")
        if question and not has_recall(question):
            asked = Question.model_construct(
                query=question,
                subject=self.subject,
                budget=max(budget, 0),
                project=project or None,
                exclude=prefix.memory_ids,
            )
            if found := self._backend.recall(self.corpus, asked).text:
                messages[position] = led_by(messages[position], found)
        return with_prefix(messages, prefix.text)

    @property
    def _chat(self) -> Chat:
        return Chat.model_construct(chat_id=self.chat_id, subject=self.subject)
