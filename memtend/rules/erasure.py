"""What erasing a person or a conversation makes of a memory."""

from collections.abc import Sequence

from memtend.schemas.memory import Citation, Memory


def is_worded_by(memory: Memory, trace: str) -> bool:
    return any(citation.worded and _is_theirs(citation, trace) for citation in memory.citations)


def without_trace(memory: Memory, trace: str, past: Sequence[Memory]) -> Memory | None:
    """What they only confirmed loses that source. What they worded goes back to the last wording
    that they had no part in, and goes if there is none. The metadata may be theirs, so it goes
    back to what it was before they spoke.

    `past` has its earlier images and those of the memories merged into it, newest first.
    """
    if is_worded_by(memory, trace):
        clean = [image for image in past if not is_worded_by(image, trace)]
        protected = [image for image in clean if image.protected]
        own = [image for image in clean if image.id == memory.id]
        if not (earlier := next(iter(protected or own), None)):
            return None
        # Later sources spoke for the wording that goes.
        memory = memory.but(
            text=earlier.text,
            created_at=earlier.created_at,
            valid_from=earlier.valid_from,
            happened_on=earlier.happened_on,
            citations=earlier.citations,
        )
    untouched = (m for m in past if not any(_is_theirs(c, trace) for c in m.citations))
    labelled = next(untouched, memory.but(metadata={}, earlier_metadata=()))
    return memory.but(
        citations=tuple(c for c in memory.citations if not _is_theirs(c, trace)),
        metadata=labelled.metadata,
        earlier_metadata=labelled.earlier_metadata,
    )


def _is_theirs(citation: Citation, trace: str) -> bool:
    return trace in (citation.conversation_hash, citation.subject_hash)
