"""The Python client: the same calls for a home on this machine and for a server."""

import os
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, TypeVar, overload

from pydantic import ValidationError

from memtend.client.backend import Backend, Sender, Which
from memtend.client.session import Session
from memtend.errors import InputError, explain
from memtend.home import Home
from memtend.schemas.erasure import Receipt
from memtend.schemas.live import Learnt, MemoryChange, MemoryPage, StoredMemory, Suggestion
from memtend.schemas.memory import Kind
from memtend.schemas.metadata import checked_metadata
from memtend.schemas.policy import Privacy
from memtend.schemas.recall import Recall
from memtend.schemas.requests import (
    Body,
    Browsing,
    Correction,
    Erasing,
    Listing,
    NewCorpus,
    NewMemory,
    Proposal,
    Question,
)
from memtend.schemas.run import Reading

if TYPE_CHECKING:
    import polars

Conversations: TypeAlias = "Iterable[Mapping[str, Any]] | polars.DataFrame"
Asked = TypeVar("Asked", bound=Body)


class Client:
    """Keep one, and share it between threads.

    A write that is repeated with the same `idempotency_key` within a day is not done again.
    """

    def __init__(
        self,
        home: str | os.PathLike[str] | None = None,
        *,
        create: bool = False,
        url: str | None = None,
        token: str | None = None,
    ) -> None:
        """Give a `home`, which `create` makes if need be, or the `url` of a server and a token."""
        self._backend: Backend
        if home is not None and url is None and token is None:
            from memtend.client.local import LocalBackend

            self._backend = LocalBackend(Home(home), create=create)
        elif home is None and url and token and not create:
            from memtend.client.remote import RemoteBackend

            self._backend = RemoteBackend(url, token)
        else:
            raise InputError("Give either a home, or a url and a token.")

    def create_corpus(self, name: str, *, privacy: Privacy | str | None = None) -> None:
        """Harmless if it is there. A new one is `shared` unless it is made `personal`."""
        self._backend.create_corpus(name, _checked(NewCorpus, privacy=privacy))

    def recall(
        self,
        query: str,
        *,
        corpus: str,
        subject: str | None = None,
        budget: int = 2000,
        project: str | None = None,
        tech: str | None = None,
        kind: Kind | str | None = None,
        metadata: Mapping[str, Any] | None = None,
        as_of: date | str | None = None,
        limit: int | None = None,
        only_relevant: bool = False,
    ) -> Recall:
        """All that stands if it fits `budget` tokens; else the core, then the best matches.

        `as_of` gives what was true at the end of that day, or at that moment. `limit` gives only
        so many of the best matches, and `only_relevant` only those that fit the question.
        """
        if limit is not None and limit < 0:
            raise InputError(f"The limit is {limit}. Give 0 or more.")
        asked = Question.model_construct(
            query=query,
            subject=_subject(subject),
            budget=max(budget, 0),
            project=project or None,
            tech=tech or None,
            kind=_kind(kind) if kind else None,
            metadata=_metadata(metadata),
            as_of=as_of.isoformat() if isinstance(as_of, date) else as_of,
            limit=limit,
            only_relevant=only_relevant,
        )
        return self._backend.recall(corpus, asked)

    def browse(
        self,
        *,
        corpus: str,
        subject: str | None = None,
        budget: int = 8000,
        kind: Kind | str | None = None,
    ) -> Recall:
        """The memory by section, with ids. Past `budget`, the core and the newest are kept."""
        asked = Browsing.model_construct(
            subject=_subject(subject), budget=budget, kind=_kind(kind) if kind else None
        )
        return self._backend.browse(corpus, asked)

    def session(self, chat_id: str, *, corpus: str, subject: str | None = None) -> Session:
        """A chat's stable prompt prefix. Nothing is read until it is used."""
        if chat_id in (None, ""):
            raise InputError("The chat id is empty. Give each chat an id of its own.")
        return Session(str(chat_id), corpus, _subject(subject), self._backend)

    @overload
    def submit(
        self, conversations: Conversations, *, corpus: str, learn_now: Literal[True]
    ) -> Learnt: ...
    @overload
    def submit(
        self, conversations: Conversations, *, corpus: str, learn_now: bool = False
    ) -> Reading: ...
    def submit(
        self, conversations: Conversations, *, corpus: str, learn_now: bool = False
    ) -> Reading:
        """Hand over native records or a polars frame. If one cannot be read, none is stored.

        They are redacted at once, and curated by the next run or, with `learn_now`, by this call.
        """
        from memtend.actions.submit import conversations_in

        backend = self._backend
        said = conversations_in(conversations, backend.read_options(corpus), is_strict=learn_now)
        return backend.learn_now(corpus, said) if learn_now else backend.submit(corpus, said)

    def suggest(
        self,
        text: str,
        *,
        corpus: str,
        subject: str | None = None,
        actor: str = "agent",
        kind: Kind | str = Kind.FACT,
        project: str | None = None,
        tech: str | Iterable[str] = (),
        replaces: str | None = None,
    ) -> Suggestion:
        """Propose a memory, or a new wording for the one whose id is `replaces`."""
        # It is checked, with errors that say what to do, on its way in.
        proposal = Proposal.model_construct(
            text=text,
            subject=_subject(subject),
            kind=_kind(kind),
            project=project or None,
            tech=_tags(tech),
            replaces=replaces,
        )
        return self._backend.suggest(corpus, proposal, Sender(actor))

    def remember(
        self,
        text: str,
        *,
        corpus: str,
        subject: str | None = None,
        kind: Kind | str = Kind.FACT,
        project: str | None = None,
        tech: str | Iterable[str] = (),
        metadata: Mapping[str, Any] | None = None,
        expires_at: datetime | None = None,
        actor: str = "agent",
        idempotency_key: str | None = None,
    ) -> StoredMemory:
        """Store a subject's memory, which can be recalled when this returns.

        What would reach other people's prompts is only suggested: its `status` is `proposed`.
        """
        note = _checked(
            NewMemory,
            text=text,
            subject=_subject(subject),
            kind=_kind(kind),
            project=project or None,
            tech=_tags(tech),
            metadata=_metadata(metadata),
            expires_at=expires_at,
        )
        return self._backend.remember(corpus, note, Sender(actor, idempotency_key))

    def get(self, memory_id: str, *, corpus: str, subject: str | None = None) -> StoredMemory:
        return self._backend.get(Which(corpus, _subject(subject), memory_id))

    def memories(
        self,
        *,
        corpus: str,
        subject: str | None = None,
        limit: int = 100,
        cursor: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        ended_too: bool = False,
    ) -> MemoryPage:
        """A page of the subject's own memories, newest first. Pass `next_cursor` for the next."""
        listing = _checked(
            Listing,
            subject=_subject(subject),
            limit=limit,
            cursor=cursor,
            metadata=_metadata(metadata),
            ended_too=ended_too,
        )
        return self._backend.memories(corpus, listing)

    def history(
        self, memory_id: str, *, corpus: str, subject: str | None = None
    ) -> list[MemoryChange]:
        """A memory's changes, oldest first, even once it is deleted."""
        return self._backend.history(Which(corpus, _subject(subject), memory_id))

    def update(
        self,
        memory_id: str,
        text: str,
        *,
        corpus: str,
        subject: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        actor: str = "agent",
        idempotency_key: str | None = None,
    ) -> StoredMemory:
        """Correct a subject's memory. For one that is for everyone, it returns a suggestion."""
        which = Which(corpus, _subject(subject), memory_id)
        correction = _checked(
            Correction, text=text, subject=which.subject, metadata=_metadata(metadata)
        )
        return self._backend.update(which, correction, Sender(actor, idempotency_key))

    def delete(
        self,
        memory_id: str,
        *,
        corpus: str,
        subject: str | None = None,
        actor: str = "agent",
        idempotency_key: str | None = None,
    ) -> StoredMemory:
        """Delete a subject's memory, and return it. The audit log keeps its text for a while."""
        which = Which(corpus, _subject(subject), memory_id)
        return self._backend.delete(which, Sender(actor, idempotency_key))

    def erase(
        self,
        *,
        subject: str,
        corpus: str | None = None,
        actor: str = "agent",
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Remove a person down to the bytes, from one corpus or all. This cannot be undone."""
        asked = _checked(Erasing, subject=_subject(subject), corpus=corpus)
        return self._backend.erase(asked, Sender(actor, idempotency_key))

    def close(self) -> None:
        """Record use now. That also happens every half minute, and when the process ends."""
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _checked(model: type[Asked], **fields: object) -> Asked:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{explain(error)}.") from None


def _subject(given: object) -> str | None:
    """User ids are often numbers or UUIDs, and are stored as text."""
    return None if given in (None, "") else str(given)


def _tags(tech: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, (tech,) if isinstance(tech, str) else tech))


def _metadata(given: Mapping[str, Any] | None) -> dict[str, Any] | None:
    return None if given is None else checked_metadata(given)


def _kind(name: str) -> Kind:
    try:
        return Kind(name)
    except ValueError:
        raise InputError(f"{name!r} is not a kind. Use one of: {', '.join(Kind)}.") from None
