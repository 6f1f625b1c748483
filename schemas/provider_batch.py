"""What is recorded of the requests that wait at a provider's Batch API."""

from memtend.schemas.base import Frozen, UtcTime


class ProviderBatch(Frozen):
    id: str
    corpus: str
    run_id: str
    host: str
    stage: str
    requests: int
    submitted_at: UtcTime
    # The provider's names for the uploaded file and for the batch, once they are known.
    file_id: str | None = None
    remote_id: str | None = None
    # Its results are in the store, and only the provider's files are left to delete.
    collected: bool = False

    @property
    def file_name(self) -> str:
        return f"memtend-{self.id}.jsonl"


class AwaitedRequest(Frozen):
    # Its place in the uploaded file, which is its `custom_id` too.
    line: int
    # The conversation that it is about, and its digest.
    key: str
    request: str
    # What its reply will need: the hashes by which erasure finds it, and those of the second gate.
    lineage: tuple[str, ...]
    removed: frozenset[str]
