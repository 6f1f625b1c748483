"""Finding an id from its first digits, as people type it."""

from collections.abc import Sequence

from memtend.errors import InputError
from memtend.home import Home
from memtend.store.database import Store
from memtend.store.queries.ids import IdsOf, starting_with

_MOST_LISTED = 5


def memory_named(home: Home, prefix: str, *, removed_too: bool = False) -> str:
    return _named(home, IdsOf.MEMORIES_EVER if removed_too else IdsOf.MEMORIES, [prefix])[0]


def run_named(home: Home, prefix: str) -> str:
    return _named(home, IdsOf.RUNS, [prefix])[0]


def reviews_named(home: Home, prefixes: Sequence[str]) -> list[str]:
    return _named(home, IdsOf.REVIEWS, prefixes)


def only_match(prefix: str, ids: Sequence[str]) -> str:
    """With no match it is the prefix itself, which whoever looks it up reports as unknown."""
    matches = [each for each in ids if prefix and each.startswith(prefix)]
    if prefix in matches or not matches:
        return prefix
    if len(matches) > 1:
        listed = ", ".join(matches[:_MOST_LISTED])
        raise InputError(f"Several ids start with {prefix!r}, such as {listed}. Give more of it.")
    return matches[0]


def _named(home: Home, ids: IdsOf, prefixes: Sequence[str]) -> list[str]:
    with Store(home).read() as tx:
        return [only_match(each, starting_with(tx, ids, each, _MOST_LISTED)) for each in prefixes]
