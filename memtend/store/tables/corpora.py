"""The corpora of a home."""

from memtend.errors import NotFoundError
from memtend.schemas.corpus import Corpus
from memtend.store.database import Transaction


def every(tx: Transaction) -> list[Corpus]:
    return tx.models(Corpus, "FROM store.corpora ORDER BY name")


def find(tx: Transaction, name: str) -> Corpus | None:
    return next((corpus for corpus in every(tx) if corpus.name == name), None)


def get(tx: Transaction, name: str) -> Corpus:
    if corpus := find(tx, name):
        return corpus
    known = ", ".join(corpus.name for corpus in every(tx)) or "none"
    raise NotFoundError(f"There is no corpus {name!r} in {tx.home.root} (found: {known}).")


def save(tx: Transaction, corpus: Corpus) -> None:
    tx.execute("DELETE FROM store.corpora WHERE name = $name", name=corpus.name)
    tx.execute("UPDATE store.state SET revision = revision + 1")
    tx.insert("corpora", [corpus])
