"""The batches at a provider, the requests in them, and their rows in `model_calls`."""

from collections.abc import Collection, Mapping, Sequence

from memtend.schemas.provider_batch import AwaitedRequest, ProviderBatch
from memtend.schemas.run import ModelCall
from memtend.store.database import Transaction


def save(tx: Transaction, batch: ProviderBatch) -> None:
    tx.execute("DELETE FROM store.provider_batches WHERE id = $id", id=batch.id)
    tx.insert("provider_batches", [batch])


def of_corpus(tx: Transaction, corpus: str) -> list[ProviderBatch]:
    query = "FROM store.provider_batches WHERE corpus = $corpus ORDER BY submitted_at"
    return tx.models(ProviderBatch, query, corpus=corpus)


def of_erased_corpora(tx: Transaction) -> list[ProviderBatch]:
    query = "FROM store.provider_batches WHERE corpus NOT IN (SELECT name FROM store.corpora)"
    return tx.models(ProviderBatch, query)


def remove(tx: Transaction, batch: ProviderBatch) -> None:
    stop_awaiting(tx, batch)
    tx.execute("DELETE FROM store.provider_batches WHERE id = $id", id=batch.id)


def await_replies(
    tx: Transaction, batch: ProviderBatch, requests: Sequence[AwaitedRequest]
) -> None:
    tx.insert("provider_requests", requests, provider_batch=batch.id, corpus=batch.corpus)


def awaited(tx: Transaction, batch: ProviderBatch) -> list[AwaitedRequest]:
    """Those that an erasure has removed are not among them."""
    query = "FROM store.provider_requests WHERE provider_batch = $id"
    return tx.models(AwaitedRequest, query, id=batch.id)


def stop_awaiting(tx: Transaction, batch: ProviderBatch) -> None:
    tx.execute("DELETE FROM store.provider_requests WHERE provider_batch = $id", id=batch.id)


def conversations_waiting(tx: Transaction, corpus: str) -> int:
    query = "SELECT count(DISTINCT key) FROM store.provider_requests WHERE corpus = $corpus"
    return int(tx.value(query, corpus=corpus))


def waiting_among(tx: Transaction, keys: Collection[str]) -> set[str]:
    query = "SELECT key FROM store.provider_requests WHERE key IN (SELECT unnest($keys::VARCHAR[]))"
    return set(tx.column(query, keys=list(keys)))


def calls(tx: Transaction, batch: ProviderBatch) -> dict[int, ModelCall]:
    query = "FROM store.model_calls WHERE provider_batch = $id ORDER BY line"
    return dict(enumerate(tx.models(ModelCall, query, id=batch.id)))


def replace_calls(tx: Transaction, batch: ProviderBatch, by_line: Mapping[int, ModelCall]) -> None:
    """They stay with the run and the day that ordered them, whose caps they were held to."""
    tx.execute("DELETE FROM store.model_calls WHERE provider_batch = $id", id=batch.id)
    rows = [{**dict(call), "line": line} for line, call in by_line.items()]
    tx.insert(
        "model_calls", rows, provider_batch=batch.id, run_id=batch.run_id, corpus=batch.corpus
    )
