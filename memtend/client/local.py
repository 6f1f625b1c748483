"""The client of a home on this machine."""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from memtend.client.prefixes import Prefixes
from memtend.client.session import Session
from memtend.client.usage import Usage
from memtend.errors import InputError
from memtend.home import Home
from memtend.recall.as_of import day_or_moment
from memtend.recall.index_cache import IndexCache
from memtend.recall.sections import by_section
from memtend.schemas.memory import Kind, Statement
from memtend.schemas.recall import Recall

if TYPE_CHECKING:
    import polars

    from memtend.actions.suggest import Suggestion
    from memtend.schemas.run import Reading


class Client:
    """Reads what a home has published, from memory. Keep one, and share it between threads."""

    def __init__(self, home: str | os.PathLike[str]) -> None:
        self._home = Home(home)
        self._indexes = IndexCache(self._home)
        self._prefixes = Prefixes(self._home, self._indexes)
        self._usage = Usage(self._home)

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
        return self._recall(
            query,
            corpus=corpus,
            subject=_subject(subject),
            budget=budget,
            project=project,
            tech=tech,
            kind=_kind(kind) if kind else None,
            as_of=day_or_moment(as_of) if isinstance(as_of, str) else as_of,
            limit=limit,
            only_relevant=only_relevant,
        )

    def browse(
        self,
        *,
        corpus: str,
        subject: str | None = None,
        budget: int = 8000,
        kind: Kind | str | None = None,
    ) -> Recall:
        """The memory by section, with ids. Past `budget`, the core and the newest are kept."""
        memories, total = self._indexes.latest(corpus).index.listing(
            subject=_subject(subject), now=datetime.now(UTC), kind=_kind(kind) if kind else None
        )
        found = by_section(memories, total, budget)
        self._usage.answered(corpus, "", found)
        return found

    def session(self, chat_id: str, *, corpus: str, subject: str | None = None) -> Session:
        """A chat's stable prompt prefix. Nothing is read until it is used."""
        if chat_id in (None, ""):
            raise InputError("The chat id is empty. Give each chat an id of its own.")
        subject = _subject(subject)
        recall = partial(self._recall, corpus=corpus, subject=subject)
        return Session(str(chat_id), corpus, subject, self._prefixes, self._usage, recall)

    def submit(
        self, conversations: "Iterable[Mapping[str, Any]] | polars.DataFrame", *, corpus: str
    ) -> "Reading":
        """Hand over native records or a polars frame, redacted at once, for the next run."""
        from memtend.actions.submit import submit

        return submit(self._home, corpus, conversations)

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
    ) -> "Suggestion":
        """Propose a memory, or a new wording for the one whose id is `replaces`."""
        from memtend.actions.suggest import suggest

        tags = (tech,) if isinstance(tech, str) else tuple(tech)
        # It is checked, with errors that say what to do, on its way in.
        said = Statement.model_construct(text=text, kind=_kind(kind), project=project, tech=tags)
        return suggest(self._home, corpus, said, _subject(subject), actor, replaces)

    def close(self) -> None:
        """Record use now. That also happens every half minute, and when the process ends."""
        self._usage.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _recall(
        self,
        query: str,
        *,
        corpus: str,
        subject: str | None,
        budget: int,
        project: str | None,
        tech: str | None = None,
        **options: Any,
    ) -> Recall:
        found = self._indexes.latest(corpus).index.recall(
            query,
            subject=subject,
            budget=budget,
            now=datetime.now(UTC),
            project=self._indexes.project_named(corpus, project),
            tech=tech or None,
            **options,
        )
        self._usage.answered(corpus, query, found)
        return found


def _subject(given: object) -> str | None:
    """User ids are often numbers or UUIDs, and are stored as text."""
    return None if given in (None, "") else str(given)


def _kind(name: str) -> Kind:
    try:
        return Kind(name)
    except ValueError:
        raise InputError(f"{name!r} is not a kind. Use one of: {', '.join(Kind)}.") from None
