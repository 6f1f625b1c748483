"""Collect: from the provider's finished batches to replies that the next stages find paid for."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from pydantic import SecretStr

from memtend.engines.llm.batch_api import BatchApi, RemoteBatch
from memtend.engines.llm.batch_results import LineResult, read_results
from memtend.errors import MemtendError
from memtend.pipeline.runs.run import Run
from memtend.pipeline.runs.seen import redacted_reply
from memtend.pipeline.runs.submitting import located
from memtend.schemas.counts import Collected
from memtend.schemas.policy import ChatModel
from memtend.schemas.provider_batch import ProviderBatch
from memtend.schemas.run import Reply
from memtend.store.database import Store
from memtend.store.tables import model_calls, provider_batches

# Time enough to put a wrong key or address right, before the requests are paid for again.
_PATIENCE = timedelta(days=7)
_QUEUE_IS_FULL = "token_limit_exceeded"


def collect(run: Run) -> Collected:
    """A fault of the account stops the run, but only once all that was paid for is stored."""
    with run.store.read() as tx:
        records = provider_batches.of_corpus(tx, run.corpus.name)
    replies = unfinished = 0
    stops: list[Exception] = []
    for record in records:
        if not (found := _find(run, record)):
            continue
        api, record, remote = found
        if not remote.is_over:
            _cancel_if_erased(run.store, api, record, remote)
            unfinished += 1
            continue
        if not record.collected:
            with run.store.read() as tx:
                ordered = provider_batches.calls(tx, record)
            results = read_results(ordered, api.results(remote), run.policy.model)
            replies += _take_in(run, record, results)
            stops += [result.stop for result in results.values() if result.stop]
            stops += filter(None, [_failure_of(run, remote)])
        try:
            _delete_files(run.store, api, record, remote)
        except MemtendError as error:
            run.report.note(f"A finished batch's files are not deleted yet. {error}")
    if stops:
        raise stops[0]
    return Collected(replies=replies, unfinished=unfinished)


def abandon(store: Store, record: ProviderBatch, model: ChatModel, api_key: SecretStr) -> None:
    """Take one more step towards having an erased corpus's batch stopped and its files deleted."""
    if record.host == model.host:
        api = BatchApi(model, api_key)
        if not (known := located(store, api, record)):
            return
        if remote := api.look_up(str(known.remote_id)):
            end = _delete_files if remote.is_over else _cancel_if_erased
            end(store, api, known, remote)
            return
    _give_up_in_time(store, record)


def _find(run: Run, record: ProviderBatch) -> tuple[BatchApi, ProviderBatch, RemoteBatch] | None:
    # The key is for the host of the present settings, and must go to no other.
    if run.policy.model.name and record.host == run.policy.model.host:
        api = BatchApi(run.policy.model, run.resources.api_key)
        if not (known := located(run.store, api, record)):
            return None
        if remote := api.look_up(str(known.remote_id)):
            return api, known, remote
    lost = f"The batch of {record.file_name} at {record.host} is not found with these settings"
    if _give_up_in_time(run.store, record):
        run.report.note(f"{lost}, so its conversations are sent again. Delete its files there.")
    else:
        until = record.submitted_at + _PATIENCE
        run.report.note(
            f"{lost}. Restore the address and the key that submitted it, or its conversations "
            f"are sent again after {until:%Y-%m-%d}."
        )
    return None


def _give_up_in_time(store: Store, record: ProviderBatch) -> bool:
    if datetime.now(UTC) - record.submitted_at < _PATIENCE:
        return False
    with store.write(published=False) as tx:
        provider_batches.remove(tx, record)
    return True


def _cancel_if_erased(
    store: Store, api: BatchApi, record: ProviderBatch, remote: RemoteBatch
) -> None:
    """The sooner it ends, the sooner its files can go. What it had answered is still collected."""
    with store.read() as tx:
        is_whole = len(provider_batches.awaited(tx, record)) == record.requests
    if not is_whole and remote.status != "cancelling":
        api.cancel(str(record.remote_id))


def _take_in(run: Run, record: ProviderBatch, results: Mapping[int, LineResult]) -> int:
    with run.store.read() as tx:
        awaited = provider_batches.awaited(tx, record)
    replies = {
        each.line: redacted_reply(
            Reply(request=each.request, topic=each.key, body=body), run.redactor, each.removed
        )
        for each in awaited
        if (body := results[each.line].body)
    }
    with run.store.write() as tx:
        # Read again, as an erasure may have come meanwhile.
        awaited = [each for each in provider_batches.awaited(tx, record) if each.line in replies]
        kept = [replies[each.line] for each in awaited]
        model_calls.keep_replies(tx, record.corpus, kept, {a.key: a.lineage for a in awaited})
        if provider_batches.calls(tx, record):
            provider_batches.replace_calls(tx, record, {n: r.call for n, r in results.items()})
        provider_batches.stop_awaiting(tx, record)
        provider_batches.save(tx, record.but(collected=True))
    return len(kept)


def _failure_of(run: Run, remote: RemoteBatch) -> MemtendError | None:
    if remote.status != "failed":
        return None
    if _QUEUE_IS_FULL in remote.failures:
        run.report.note(
            "The provider's queue had no room for a batch, so it is submitted again. If this "
            "goes on, lower intake.batch_size or use --limit."
        )
        return None
    return MemtendError(
        f"The provider failed a whole batch ({', '.join(remote.failures) or 'no code given'}). "
        "Check the account and the model, or set model.batch = false. Nothing is lost: the next "
        "run submits it again."
    )


def _delete_files(store: Store, api: BatchApi, record: ProviderBatch, remote: RemoteBatch) -> None:
    api.delete([remote.input_file, *remote.result_files])
    with store.write(published=False) as tx:
        provider_batches.remove(tx, record)
