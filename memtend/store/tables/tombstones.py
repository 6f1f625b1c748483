"""Tombstones keep an erased person's earlier conversations out."""

from datetime import datetime

from memtend.errors import OvertakenError
from memtend.home import Home
from memtend.schemas.base import in_utc
from memtend.schemas.erasure import Erasure
from memtend.store.database import Transaction


class Tombstones:
    def __init__(self, tx: Transaction, corpus: str) -> None:
        self._home = tx.home
        rows = tx.rows(
            """SELECT digest, max(cutoff) FROM store.tombstones
               WHERE coalesce(corpus, $corpus) = $corpus GROUP BY digest""",
            corpus=corpus,
        )
        self._cutoffs = {digest: in_utc(cutoff) for digest, cutoff in rows}

    def cover(self, trace: str | None, began_at: datetime | None) -> bool:
        """Something with no time may be from before the erasure, so it is covered too."""
        if not trace or not self._cutoffs:
            return False
        cutoff = self._cutoffs.get(digest_of(self._home, trace))
        return cutoff is not None and (began_at is None or began_at <= cutoff)


def digest_of(home: Home, trace: str) -> str:
    return home.keyed("tombstone", trace)


def add(tx: Transaction, erasure: Erasure) -> None:
    if erasure.digest:
        row = {"digest": erasure.digest, "corpus": erasure.corpus}
        tx.insert("tombstones", [row], cutoff=erasure.requested_at)


def epoch(tx: Transaction, corpus: str) -> int:
    """The number of erasures that have reached the corpus."""
    query = """SELECT count(*) FROM store.erasures
               WHERE coalesce(corpus, $corpus) = $corpus AND status <> 'requested'"""
    return int(tx.value(query, corpus=corpus))


def require_epoch(tx: Transaction, corpus: str, expected: int) -> None:
    """Refuse to store what was derived before the latest erasure."""
    if epoch(tx, corpus) != expected:
        raise OvertakenError
