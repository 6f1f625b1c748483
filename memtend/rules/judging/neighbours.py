"""Finding each memory's nearest neighbours, never across subjects."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memtend.schemas.policy import Consolidation
from memtend.schemas.verdict import Link

# Bounds the similarity matrix that is in memory at once.
_BLOCK_CELLS = 16_000_000
# What a change ends is often not among its nearest. In so few memories, looking further is cheap.
_SHORT_HISTORY = 60
_NO_PROJECT = 0


@dataclass(frozen=True)
class MemoryVectors:
    ids: Sequence[str]
    subjects: Sequence[str | None]
    projects: Sequence[str | None]
    vectors: NDArray[np.float32]

    def followed_by(self, other: "MemoryVectors") -> "MemoryVectors":
        if not self.ids:
            return other
        return MemoryVectors(
            [*self.ids, *other.ids],
            [*self.subjects, *other.subjects],
            [*self.projects, *other.projects],
            np.concatenate([self.vectors, other.vectors]),
        )


def links_to_earlier(points: MemoryVectors, rows: Sequence[int], rule: Consolidation) -> list[Link]:
    """For newcomers: neighbours that came before them and apply to the same project."""
    links: list[Link] = []
    for block, columns, similarity, related in _blocks(points, rows):
        allowed = related & (columns[None, :] < block[:, None])
        links += _strongest(points, block, columns, np.where(allowed, similarity, -1), rule)
    return links


def links_to_any(points: MemoryVectors, rows: Sequence[int], rule: Consolidation) -> list[Link]:
    """For consolidation. Other projects are searched apart, so as not to crowd out its own."""
    links: list[Link] = []
    for block, columns, similarity, related in _blocks(points, rows):
        similarity[np.arange(len(block)), np.searchsorted(columns, block)] = -1
        if not related.all():
            links += _strongest(points, block, columns, np.where(related, -1, similarity), rule)
            similarity[~related] = -1
        links += _strongest(points, block, columns, similarity, rule)
    return links


Rows = NDArray[np.intp]


def _blocks(
    points: MemoryVectors, rows: Sequence[int]
) -> Iterator[tuple[Rows, Rows, NDArray[np.float32], NDArray[np.bool_]]]:
    """Some rows of one subject, all of its rows, their cosines, and where their projects agree."""
    numbers: dict[str | None, int] = {None: _NO_PROJECT}
    projects = np.array([numbers.setdefault(name, len(numbers)) for name in points.projects])
    everyone, asked = defaultdict(list), defaultdict(list)
    for row, subject in enumerate(points.subjects):
        everyone[subject].append(row)
    for row in rows:
        asked[points.subjects[row]].append(row)

    for subject, wanted in asked.items():
        columns = np.array(everyone[subject])
        vectors = points.vectors if len(everyone) == 1 else points.vectors[columns]
        size = max(1, _BLOCK_CELLS // len(columns))
        for start in range(0, len(wanted), size):
            block = np.array(wanted[start : start + size])
            ours, theirs = projects[block][:, None], projects[columns][None, :]
            related = (ours == theirs) | (ours == _NO_PROJECT) | (theirs == _NO_PROJECT)
            yield block, columns, points.vectors[block] @ vectors.T, related


def _strongest(
    points: MemoryVectors,
    block: Rows,
    columns: Rows,
    similarity: NDArray[np.float32],
    rule: Consolidation,
) -> Iterator[Link]:
    for row, scores in zip(block, similarity, strict=True):
        floor = rule.subject_min_similarity if points.subjects[row] else rule.min_similarity
        near = np.flatnonzero(scores >= floor)
        is_short_history = points.subjects[row] and len(columns) <= _SHORT_HISTORY
        most = rule.neighbours * (2 if is_short_history else 1)
        if len(near) > most:
            near = near[np.argpartition(-scores[near], most)[:most]]
        for column in sorted(near, key=lambda column: (-scores[column], column)):
            yield Link(
                memory_id=points.ids[row],
                other_id=points.ids[columns[column]],
                similarity=float(scores[column]),
            )
