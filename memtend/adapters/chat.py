"""What every framework's adapter does for one chat: inject, hand over, and answer the tools."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from memtend.client import Client
from memtend.client.session import Session
from memtend.errors import InputError, MemtendError
from memtend.recall.sections import by_section
from memtend.schemas.memory import Status, new_id

Context = TypeVar("Context")

_MOST_MATCHES = 10

_log = logging.getLogger("memtend")


def user_id_in(context: object) -> object:
    """The `user_id` of a run's context, be that a mapping or an object."""
    if isinstance(context, Mapping):
        return context.get("user_id")
    return getattr(context, "user_id", None)


@dataclass(frozen=True)
class Binding(Generic[Context]):
    """An adapter's settings. The subject comes from them or from the run, never from a model."""

    client: Client
    corpus: str
    subject: str | Callable[[Context], object] | None
    project: str | None
    budget: int
    learn_now: bool

    def chat(self, context: Context, chat_id: object = None) -> "ChatMemory":
        subject = self.subject(context) if callable(self.subject) else self.subject
        # What is learnt with no subject is for everyone, which must not happen by a slip.
        if self.subject is not None and subject in (None, ""):
            raise InputError(
                "This run names no user. Put a user_id in its context, give `subject` a function "
                "that finds it, or give subject=None for a shared corpus."
            )
        name = None if chat_id in (None, "") else str(chat_id)
        return ChatMemory(self, None if subject is None else str(subject), name)


@dataclass(frozen=True)
class ChatMemory:
    binding: Binding[Any]
    subject: str | None
    chat_id: str | None

    def session(self, name: str | None = None) -> Session:
        client, corpus = self.binding.client, self.binding.corpus
        return client.session(name or self.chat_id or new_id(), corpus=corpus, subject=self.subject)

    def inject(self, messages: Iterable[Any], session: Session) -> list[Any]:
        return session.inject(messages, budget=self.binding.budget, project=self.binding.project)

    def hand_over(self, messages: Iterable[Any]) -> None:
        """A fault of memory's must not cost the user an answer that is ready."""
        bound = self.binding
        record = {"id": self.chat_id, "subject": self.subject, "project": bound.project}
        try:
            bound.client.submit(
                [{**record, "messages": list(messages)}],
                corpus=bound.corpus,
                learn_now=bound.learn_now,
            )
        except (MemtendError, OSError) as error:
            _log.warning("memtend could not take in a conversation: %s", error)

    def recall(self, query: str) -> str:
        """Search long-term memory for what bears on a question. Each entry comes with its id."""
        bound = self.binding
        found = bound.client.recall(
            query, **self._scope, project=bound.project, budget=bound.budget, limit=_MOST_MATCHES
        ).memories
        return by_section(found, len(found), budget=None).text or "Nothing is remembered."

    def remember(self, text: str) -> str:
        """Remember something lasting that the user has said, as one self-contained statement."""
        made = self.binding.client.remember(text, **self._scope, project=self.binding.project)
        if made.status is Status.PROPOSED:
            return f"Proposed as {made.id}. It is not recalled until it has been reviewed."
        return f"Remembered as {made.id}: {made.text}"

    def forget(self, memory_id: str) -> str:
        """Delete one of the user's memories, by its id from `recall`, when they ask for that."""
        return f"Forgotten: {self.binding.client.delete(memory_id, **self._scope).text}"

    @property
    def _scope(self) -> dict[str, Any]:
        return {"corpus": self.binding.corpus, "subject": self.subject}
