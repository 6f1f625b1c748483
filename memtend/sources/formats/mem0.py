"""What mem0's `get_all` returns, and what its ids and dates mean here."""

from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta

from memtend.errors import InputError
from memtend.schemas.base import Metadata
from memtend.schemas.memory import MemoryRecord, Scope
from memtend.schemas.metadata import checked_metadata
from memtend.schemas.reading import ReadOptions
from memtend.sources.decoding.values import as_label, as_object
from memtend.sources.formats import native_memories
from memtend.sources.formats.messages import read_time
from memtend.sources.input_file import (
    BrokenRecordError,
    Fields,
    Format,
    InputFile,
    Record,
    one_by_one,
)

IDS = ("user_id", "agent_id", "run_id")
# mem0 shows these beside a memory's metadata. Here they are part of it.
LABELS = ("agent_id", "run_id", "actor_id", "role")

_DEFAULT_PAGE = 20
_NO_USER = "mem0 "


def subject_of(ids: Fields) -> str | None:
    """With no user, an agent's or a run's memories are its own, and not everyone's."""
    user, *others = (as_label(ids.get(key)) for key in IDS)
    named = [f"{key}={value}" for key, value in zip(IDS[1:], others, strict=True) if value]
    return user or (_NO_USER + " ".join(named) if named else None)


def user_of(subject: str | None) -> str | None:
    """mem0's ids have no spaces, so no user is taken for an agent."""
    return None if subject is None or subject.startswith(_NO_USER) else subject


def end_of(day: date) -> datetime:
    """mem0 serves a memory all through its `expiration_date`, in UTC."""
    last = datetime.combine(day, time.max, UTC)
    return last if last.date() == date.max else last + timedelta.resolution


def last_day(expires_at: datetime) -> date:
    return (expires_at - timedelta.resolution).date()


def recognises(fields: Fields, _: ReadOptions) -> bool:
    return isinstance(fields.get("memory"), str) and bool(fields.keys() & {"id", "user_id", "hash"})


def parse(record: Fields, source: InputFile) -> MemoryRecord:
    if not isinstance(record.get("memory"), str):
        raise BrokenRecordError("it has no text under memory")
    if isinstance(record.get("user_id"), dict | list):
        raise BrokenRecordError("its user_id is not a string or a number")
    subject, expires = subject_of(record), read_time(record.get("expiration_date"), source)
    fields = {
        "text": record["memory"],
        "subject": subject,
        "scope": Scope.USER if user_of(subject) else Scope.PROJECT,
        "project": as_object(record.get("metadata")).get("project"),
        "created_at": record.get("created_at"),
        "expires_at": expires and end_of(expires),
        "metadata": _metadata(record, source),
    }
    return native_memories.parse(fields, source)


def _metadata(record: Fields, source: InputFile) -> Metadata:
    labels: Metadata = {key: label for key in LABELS if (label := as_label(record.get(key)))}
    try:
        return checked_metadata({**as_object(record.get("metadata")), **labels})
    except InputError:
        source.left_out["metadata that is too large, or is not JSON"] += 1
        return labels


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
