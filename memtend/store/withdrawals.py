"""Withdrawals: what a corpus's published index still holds, and may no longer be served.

A transaction writes one before it commits, and the next publish removes it. So a process that
dies in between leaves too little served, never too much.
"""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from memtend.home import Home, replace_file
from memtend.schemas.corpus import CORPUS_NAME
from memtend.schemas.memory import new_id

# The name of the withdrawal of a corpus that is disabled or deleted.
WHOLE = "whole"


def record(home: Home, corpus: str, memory_ids: Collection[str] | None) -> None:
    """`None` withdraws the whole corpus. Hold the store's lock."""
    folder = _folder(home, corpus)
    folder.mkdir(parents=True, exist_ok=True)
    replace_file(folder / (WHOLE if memory_ids is None else new_id()), "\n".join(memory_ids or ()))


def names(home: Home, corpus: str) -> frozenset[str]:
    """Those in force. What a name holds never changes."""
    if not re.fullmatch(CORPUS_NAME, corpus):
        return frozenset()
    try:
        return frozenset(p.name for p in _folder(home, corpus).iterdir() if p.name[0] != ".")
    except (FileNotFoundError, NotADirectoryError):
        return frozenset()


def memory_ids(home: Home, corpus: str, wanted: Iterable[str]) -> set[str]:
    folder = _folder(home, corpus)
    return {i for name in wanted for i in (folder / name).read_text("utf-8").split()}


def remove(home: Home, corpus: str, published: Iterable[str]) -> None:
    """Hold the store's lock."""
    for name in published:
        (_folder(home, corpus) / name).unlink(missing_ok=True)


def _folder(home: Home, corpus: str) -> Path:
    return home.withdrawn / corpus
