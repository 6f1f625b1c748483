"""What mem0's `get_all` returns."""

from collections.abc import Iterable, Iterator

from memtend.schemas.memory import MemoryRecord, Scope
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_object
from memtend.sources.formats import native_memories
from memtend.sources.input_file import (
    BrokenRecordError,
    Fields,
    Format,
    InputFile,
    Record,
    one_by_one,
)

_DEFAULT_PAGE = 20


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return isinstance(fields.get("memory"), str) and bool(fields.keys() & {"id", "user_id", "hash"})


def parse(record: Fields, source: InputFile) -> MemoryRecord:
    if not isinstance(record.get("memory"), str):
        raise BrokenRecordError("it has no text under memory")
    subject = record.get("user_id")
    fields = {
        "text": record["memory"],
        "subject": subject,
        "scope": Scope.PROJECT if subject in (None, "") else Scope.USER,
        "project": as_object(record.get("metadata")).get("project"),
        "created_at": record.get("created_at"),
        "expires_at": record.get("expiration_date"),
    }
    return native_memories.parse(fields, source)


def read(records: Iterable[Record], source: InputFile) -> Iterator[MemoryRecord]:
    count = 0
    for memory in one_by_one(parse)(records, source):
        count += 1
        yield memory
    if count == _DEFAULT_PAGE:
        source.note(
            f"holds exactly {count} memories, all that mem0's get_all returns by default. "
            "If the store has more, export it again with a larger top_k."
        )


FORMAT: Format[MemoryRecord] = Format("mem0", recognises, read)
