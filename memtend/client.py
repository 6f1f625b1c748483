"""The door for agents in Python."""

import os
from datetime import UTC, datetime

from memtend.errors import NotFoundError
from memtend.home import Home
from memtend.published import read_manifest
from memtend.recall.index import Index
from memtend.schemas.recall import Recall


class Client:
    def __init__(self, home: str | os.PathLike[str]) -> None:
        self._home = Home(home)
        self._indexes: dict[str, Index] = {}

    def recall(
        self, query: str, *, corpus: str, subject: str | None = None, budget: int = 2000
    ) -> Recall:
        published = read_manifest(self._home).corpora.get(corpus)
        if not published or not published.index:
            raise NotFoundError(f"No corpus {corpus!r} is served from {self._home.root}.")
        if published.index not in self._indexes:
            self._indexes[published.index] = Index(self._home.published / published.index)
        index = self._indexes[published.index]
        return index.recall(query, subject=subject, budget=budget, now=datetime.now(UTC))
