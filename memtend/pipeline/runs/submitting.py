"""Handing requests to the provider's Batch API, so that a kill at any point loses none.

A batch is recorded first, and each of the provider's ids as soon as it is known. Whatever step a
run died in, the next one can find out from the provider whether it happened.
"""

from collections.abc import Mapping, Sequence

from memtend.engines.call_budget import Order
from memtend.engines.llm.batch_api import BatchApi, files_of
from memtend.errors import MemtendError, TransientError
from memtend.pipeline.runs.run import Run
from memtend.pipeline.runs.seen import SeenByModel
from memtend.schemas.batch import Batch
from memtend.schemas.memory import new_id
from memtend.schemas.provider_batch import AwaitedRequest, ProviderBatch
from memtend.store.database import Store
from memtend.store.tables import claims, provider_batches, tombstones


def submit(
    run: Run, batch: Batch, orders: Sequence[Order], seen: Mapping[str, SeenByModel]
) -> None:
    api = BatchApi(run.policy.model, run.resources.api_key)
    for file in files_of(orders):
        record = _record(run, batch, file, seen)
        try:
            file_id = api.upload(record.file_name, file)
            record = _saved(run.store, record.but(file_id=file_id))
            remote_id = api.create(file_id)
        except TransientError:
            # The provider may have done it all the same. The next run asks.
            raise
        except MemtendError:
            _withdraw(run.store, api, record)
            raise
        _saved(run.store, record.but(remote_id=remote_id))


def located(store: Store, api: BatchApi, record: ProviderBatch) -> ProviderBatch | None:
    """The record with the provider's id. A batch that never came to be is withdrawn."""
    if record.remote_id:
        return record
    record = record.but(file_id=record.file_id or api.file_named(record.file_name))
    if record.file_id and (remote_id := api.batch_of(record.file_id, record.submitted_at)):
        return _saved(store, record.but(remote_id=remote_id))
    _withdraw(store, api, record)
    return None


def _record(
    run: Run, batch: Batch, orders: Sequence[Order], seen: Mapping[str, SeenByModel]
) -> ProviderBatch:
    name, topics = run.corpus.name, {order.topic for order in orders}
    requests = [
        AwaitedRequest(
            line=line,
            key=order.topic,
            request=order.request,
            lineage=tuple(seen[order.topic].lineage),
            removed=seen[order.topic].removed,
        )
        for line, order in enumerate(orders)
    ]
    with run.store.write() as tx:
        tombstones.require_epoch(tx, name, batch.epoch)
        record = ProviderBatch(
            id=new_id(),
            corpus=name,
            run_id=run.id,
            host=run.policy.model.host,
            stage=orders[0].call.stage,
            requests=len(orders),
            submitted_at=tx.now,
        )
        provider_batches.save(tx, record)
        provider_batches.await_replies(tx, record, requests)
        provider_batches.replace_calls(tx, record, dict(enumerate(order.call for order in orders)))
        claims.submitted(tx, [said for said in batch.conversations if said.key in topics])
    return record


def _saved(store: Store, record: ProviderBatch) -> ProviderBatch:
    with store.write(published=False) as tx:
        provider_batches.save(tx, record)
    return record


def _withdraw(store: Store, api: BatchApi, record: ProviderBatch) -> None:
    """Nothing was run, so nothing was spent."""
    api.delete(filter(None, [record.file_id]))
    with store.write() as tx:
        provider_batches.replace_calls(tx, record, {})
        provider_batches.remove(tx, record)
