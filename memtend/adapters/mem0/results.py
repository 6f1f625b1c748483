"""Memories and their changes, in the shapes that mem0 returns."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memtend.schemas.live import MemoryChange, StoredMemory
from memtend.schemas.plan import Operation
from memtend.sources.formats.mem0 import LABELS, last_day, user_of

Result = dict[str, Any]

_ADDS = (Operation.CREATE, Operation.RESTORE)
# They change what memtend knows about a memory, and nothing that mem0 shows.
_UNSEEN = (Operation.CONFIRM, Operation.END, Operation.REOPEN, Operation.DEMOTE)
_REMOVALS = (Operation.DELETE, Operation.EXPIRE, Operation.DECAY, Operation.EVICT, Operation.ERASE)


def item(memory: StoredMemory, found_by: Mapping[str, Any] | None = None) -> Result:
    """What was said in two runs is one memory. It shows the labels that it was found by."""
    metadata = {**memory.metadata, **(found_by or {})}
    beside = {key: metadata.pop(key, None) for key in LABELS} | {
        "user_id": user_of(memory.subject),
        "expiration_date": memory.expires_at and last_day(memory.expires_at).isoformat(),
    }
    return {
        "id": memory.id,
        "memory": memory.text,
        "hash": hashlib.md5(memory.text.encode(), usedforsecurity=False).hexdigest(),
        "metadata": metadata or None,
        "created_at": memory.created_at.isoformat(),
        "updated_at": memory.renewed_at.isoformat(),
        **{key: value for key, value in beside.items() if value is not None},
    }


def events(
    memory_id: str, changes: Sequence[MemoryChange], metadata: Mapping[str, Any]
) -> Iterator[Result]:
    for change in changes:
        if change.operation in _UNSEEN:
            continue
        event = _event(change)
        yield {
            "id": f"{change.run_id}-{memory_id}",
            "memory_id": memory_id,
            "old_memory": change.before,
            "new_memory": change.after,
            "event": event,
            "created_at": changes[0].recorded_at.isoformat(),
            "updated_at": change.recorded_at.isoformat(),
            "is_deleted": event == "DELETE",
            "actor_id": metadata.get("actor_id"),
            "role": metadata.get("role"),
        }


def _event(change: MemoryChange) -> str:
    """A merge or an undo may be any of the three, which only its texts tell."""
    if change.operation in _ADDS or (change.after and not change.before):
        return "ADD"
    is_removal = change.operation in _REMOVALS or (change.before and not change.after)
    return "DELETE" if is_removal else "UPDATE"
