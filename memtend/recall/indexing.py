"""Turning memories into a segment: their columns, words, labels and compact vectors."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from memtend.publish.segment import ROW, Postings, Segment, keys_of, subject_key
from memtend.recall import block
from memtend.schemas.memory import Priority, Scope
from memtend.schemas.recall import Recalled
from memtend.schemas.vectors import Vectors
from memtend.text.languages import language_of
from memtend.text.search_terms import terms

EVERY_PROJECT = "every project"

_RANKS = {priority: priority.rank for priority in Priority}
_MOST_MENTIONS = 255
_STEPS = 127


def segment_of(
    memories: Sequence[Recalled],
    vectors: Vectors,
    *,
    arrivals: Sequence[int] | None = None,
    replaces: Collection[str] = (),
    language: Callable[[str], str] = language_of,
) -> Segment:
    """`arrivals` orders memories that were said at one time. Without it, their order does."""
    if len(vectors) != len(memories):
        raise ValueError(f"{len(memories)} memories came with {len(vectors)} vectors")
    rows, found = np.zeros(len(memories), ROW), list[Counter[str]]()
    for row, memory in enumerate(memories):
        text = _searchable(memory)
        spoken = language(text)
        words = terms(text, spoken)
        found.append(Counter([*words, *_labels(memory)]))
        rows[row] = _row(memory, len(words), spoken)
    rows["id"] = keys_of(memory.id for memory in memories)
    rows["successor"] = keys_of(memory.superseded_by or "" for memory in memories)
    rows["arrival"] = range(len(memories)) if arrivals is None else arrivals
    steps, rows["scale"] = quantised(vectors)
    return Segment.of(
        rows,
        [subject_key(memory.subject) for memory in memories],
        steps,
        [m.but(disputed=False).model_dump_json(exclude_defaults=True).encode() for m in memories],
        _postings(found),
        keys_of(replaces),
    )


def quantised(vectors: Vectors) -> tuple[NDArray[np.int8], Vectors]:
    """Each vector in whole steps, and the size of a step. It moves a cosine by about 0.001."""
    scales = np.abs(vectors).max(axis=1, initial=1e-12) / _STEPS
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales


def label(name: str, value: str) -> str:
    """No word has a colon, so labels and words can share the postings."""
    return f"{name}:{value.casefold()}"


def metadata_labels(*given: Mapping[str, object]) -> list[str]:
    entries = (entry for metadata in given for entry in metadata.items())
    return [f"metadata:{json.dumps(entry, sort_keys=True)}" for entry in entries]


def _row(memory: Recalled, words: int, language: str) -> tuple[object, ...]:
    longest = memory.but(disputed=False, has_passed=bool(memory.planned_for))
    values = {
        "said": memory.created_at.timestamp(),
        "expires": memory.expires_at.timestamp() if memory.expires_at else np.inf,
        "valid_from": memory.valid_from.timestamp(),
        "valid_to": memory.valid_to.timestamp() if memory.valid_to else np.inf,
        "day": memory.created_at.toordinal(),
        "chars": len(block.line(longest)),
        "words": words,
        "rank": _RANKS[memory.priority],
        "is_core": memory.priority.is_core and not memory.valid_to,
        "in_profile": memory.in_profile,
        "language": language,
    }
    return tuple(values.get(name, 0) for name in ROW.names or ())


def _searchable(memory: Recalled) -> str:
    return " ".join(
        (memory.text, memory.project or "", *memory.tech, str(memory.created_at.date()))
    )


def _labels(memory: Recalled) -> list[str]:
    is_for_all = memory.project is None or memory.scope is not Scope.PROJECT
    return [
        label("kind", memory.kind),
        EVERY_PROJECT if is_for_all else label("project", str(memory.project)),
        *(label("tech", tech) for tech in memory.tech),
        *metadata_labels(memory.metadata, *memory.earlier_metadata),
    ]


def _postings(found: Sequence[Counter[str]]) -> Postings:
    key = cache(lambda term: keys_of([term])[0])
    counts = np.array([count for each in found for count in each.values()])
    return Postings(
        np.array([key(term) for each in found for term in each], np.uint64),
        np.repeat(np.arange(len(found), dtype=np.int32), [len(each) for each in found]),
        counts.clip(max=_MOST_MENTIONS).astype(np.uint8),
    )
