"""What one memory becomes when it takes in another."""

from collections.abc import Iterable, Sequence
from datetime import date

from memtend.rules.copies import without_copies
from memtend.schemas.memory import MAX_TAGS, Citation, Memory, Priority, Source, Status

_MOST_METADATA = 16


def wording(text: str) -> str:
    """Equal for exact duplicates: texts that differ only in case, spacing or a final stop."""
    return " ".join(text.casefold().split()).rstrip(".!。 ")


def worded_by_a_person(memory: Memory, text: str) -> Memory:
    """Protected, like anything that a person writes."""
    if text == memory.text:
        return memory
    # What approving a proposal does depends on its source, so that stays.
    is_proposed = memory.status is Status.PROPOSED
    return memory.but(text=text, **{"pinned": True} if is_proposed else {"source": Source.USER})


def absorb(survivor: Memory, others: Sequence[Memory], *, reworded: bool = False) -> Memory:
    """The survivor's text with the highest priority, all sources and the earliest date.

    Unless the text was reworded from all of them, the others' sources only confirm it.
    """
    everyone = [survivor, *others]
    expiries = [memory.expires_at for memory in ([survivor] if survivor.protected else everyone)]
    gained = [c if reworded else c.but(worded=False) for other in others for c in other.citations]
    merged = survivor.but(
        priority=max((memory.priority for memory in everyone), key=lambda p: p.rank),
        project=survivor.project if all(memory.project for memory in everyone) else None,
        scope=next((m.scope for m in everyone if not m.project), survivor.scope),
        derived_from=tuple(dict.fromkeys(i for memory in everyone for i in memory.derived_from)),
        tech=tuple(dict.fromkeys(tag for memory in everyone for tag in memory.tech))[:MAX_TAGS],
        citations=without_copies(joined([*survivor.citations, *gained])),
        created_at=min(memory.created_at for memory in everyone),
        valid_from=min(memory.valid_from for memory in everyone),
        happened_on=next((m.happened_on for m in everyone if m.happened_on), None),
        renewed_at=max(memory.renewed_at for memory in everyone),
        expires_at=None if None in expiries else max(filter(None, expiries)),
    )
    merged = labelled_too(merged, others)
    must_pin = any(memory.protected for memory in others) and not merged.protected
    return merged.but(pinned=True) if must_pin else merged


def confirm(memory: Memory, repeats: Sequence[Memory]) -> Memory:
    """Add the evidence of repeats. Neither a copy nor a second reading adds or renews anything."""
    fresh = [
        citation.but(worded=False)
        for repeat in repeats
        for citation in repeat.citations
        if not any(_is_one_saying(citation, cited) for cited in memory.citations)
    ]
    citations = without_copies(memory.citations + joined(fresh))
    if set(citations) <= set(memory.citations):
        return memory
    if not memory.protected:
        memory = _outlasting(memory, repeats)
    return labelled_too(memory, repeats).but(
        citations=citations,
        # An old log may arrive late.
        created_at=min(each.created_at for each in (memory, *repeats)),
        valid_from=min(each.valid_from for each in (memory, *repeats)),
        renewed_at=max(each.renewed_at for each in (memory, *repeats)),
    )


def labelled_too(memory: Memory, others: Sequence[Memory]) -> Memory:
    """It shows the metadata that was given last, and is still found by the earlier."""
    in_order = sorted((memory, *others), key=lambda each: each.renewed_at)
    given = [each for m in in_order for each in (*m.earlier_metadata, m.metadata) if each]
    distinct = [each for place, each in enumerate(given, 1) if each not in given[place:]]
    *earlier, latest = distinct[-_MOST_METADATA:] or [{}]
    return memory.but(metadata=latest, earlier_metadata=tuple(earlier))


def _outlasting(memory: Memory, repeats: Sequence[Memory]) -> Memory:
    """What is said afresh must not be forgotten along with a passing note of the same."""
    if memory.priority is Priority.INFO and any(r.priority is not Priority.INFO for r in repeats):
        memory = memory.but(priority=Priority.PREFERENCE)
    expiry = memory.expires_at
    outlived = expiry and any(repeat.created_at > expiry for repeat in repeats)
    return memory.but(expires_at=None) if outlived else memory


def joined(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """One citation for each conversation and day."""
    by_origin: dict[object, Citation] = {}
    for citation in citations:
        origin = _origin(citation), _day(citation)
        if earlier := by_origin.get(origin):
            citation = earlier.but(
                message_ids=tuple(dict.fromkeys(earlier.message_ids + citation.message_ids)),
                worded=earlier.worded or citation.worded,
                said_at=max(filter(None, (earlier.said_at, citation.said_at)), default=None),
                passages=tuple(dict.fromkeys(earlier.passages + citation.passages)),
            )
        by_origin[origin] = citation
    return tuple(by_origin.values())


def _is_one_saying(one: Citation, other: Citation) -> bool:
    """What a long conversation says again on another day may have come back."""
    is_read_again = not set(one.message_ids).isdisjoint(other.message_ids)
    is_same_day = _day(one) == _day(other) or None in (one.said_at, other.said_at)
    return _origin(one) == _origin(other) and (is_read_again or is_same_day)


def _day(citation: Citation) -> date | None:
    return citation.said_at and citation.said_at.date()


def _origin(citation: Citation) -> tuple[str | None, str | None]:
    return citation.conversation_key, citation.subject_hash
