"""Feeding a corpus's recall index from the audit log, a segment at a time.

A segment holds the present state of the memories that the log names, so making one again does no
harm. The index remembers the entry up to which it is whole.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
from filelock import Timeout

from memtend.home import Home
from memtend.pipeline.runs import embedding
from memtend.publish import compaction
from memtend.publish.array_files import write_arrays
from memtend.publish.backlog import index_and_backlog, name_of_disputed, usable_index
from memtend.publish.manifest import PublishedCorpus, PublishedIndex, read_manifest, show
from memtend.publish.segment import Keys, Segment, keys_of
from memtend.recall.index import Index
from memtend.recall.indexing import segment_of
from memtend.schemas.corpus import Corpus
from memtend.schemas.memory import new_id
from memtend.store import withdrawals
from memtend.store.database import Store, Transaction
from memtend.store.tables import audit, corpora, memories, profiles, tombstones, vectors

# Reading so many holds the store for about a second.
_ENTRIES_A_SEGMENT = 16_000
# A client's write first publishes what a crash left behind, but not someone else's import.
_SMALL_BACKLOG = 100


@dataclass(frozen=True)
class _Changes:
    """Some entries of the log, and the memories that they name as they are now."""

    entries: Sequence[tuple[int, str, str]]
    active: Sequence[memories.Arrived]
    blobs: dict[str, bytes]
    scores: dict[str, float]

    @classmethod
    def after(cls, tx: Transaction, corpus: str, model: str, seq: int) -> "_Changes":
        entries = audit.changed_after(tx, corpus, seq, _ENTRIES_A_SEGMENT)
        active = memories.recallable(tx, {entry[-1] for entry in entries}) if entries else []
        blobs = vectors.of(tx, [memory.id for memory in active], model)
        return cls(entries, active, blobs, profiles.scores(tx, [m.id for m in active if m.subject]))

    @classmethod
    def made_by(cls, tx: Transaction, model: str) -> "_Changes":
        active, written = memories.just_written(tx), tx.written
        ids = {memory.id for memory in active}
        blobs = vectors.of(tx, ids - written.blobs.keys(), model) | written.blobs
        scores = profiles.scores(tx, ids - written.scores.keys()) | written.scores
        return cls(written.entries, active, blobs, scores)

    @property
    def is_the_rest(self) -> bool:
        return len(self.entries) < _ENTRIES_A_SEGMENT

    @property
    def is_ready(self) -> bool:
        return all(
            m.id in self.blobs and (m.id in self.scores or not m.subject) for m in self.active
        )

    def get_ready(self, store: Store, corpus: str, model: str) -> None:
        embedding.embed_memories(store, corpus, model, [memory.id for memory in self.active])
        embedding.score_memories(store, corpus, [m.id for m in self.active if m.subject])

    def segment(self) -> Segment:
        return segment_of(
            [
                m.but(in_profile=m.in_profile and self.scores.get(m.id, 0) >= profiles.LEAST_SCORE)
                for m in self.active
            ],
            vectors.matrix([self.blobs[memory.id] for memory in self.active]),
            arrivals=[memory.arrival for memory in self.active],
            replaces={entry[-1] for entry in self.entries},
        )

    def written(self, home: Home, corpus: str) -> dict[str, int]:
        """The name and size of their segment, if there are any."""
        if not self.entries:
            return {}
        segment = self.segment()
        segment.write(home.segments(corpus) / (name := new_id()))
        return {name: segment.size}

    def moved_on(self, index: PublishedIndex) -> PublishedIndex:
        if not self.entries or self.entries[-1][0] <= index.audit_seq:
            return index
        return index.but(audit_seq=self.entries[-1][0], audit_hash=self.entries[-1][1])


def catch_up(store: Store, name: str) -> bool:
    """Publish all that has changed in a corpus, and say whether anything had."""
    before = read_manifest(store.home).corpora.get(name)
    with compaction.index_lock(store.home, name):
        draft: PublishedIndex | None = None
        while True:
            draft, is_whole = _add_a_segment(store, name, draft)
            compaction.merge_small(store, name)
            if is_whole:
                break
        compaction.remove_unlisted(store, name)
    return read_manifest(store.home).corpora.get(name) != before


def unpublished_index(scratch: Store, name: str) -> Index:
    """The index that a scratch copy would be served from. It is in memory alone."""
    model, segments, seq = scratch.home.policy(name).embedding.model, list[Segment](), 0
    while True:
        with scratch.read() as tx:
            changes = _Changes.after(tx, name, model, seq)
            if not changes.entries:
                return Index(segments, model, _disputed(tx, name))
        if changes.is_ready:
            segments.append(changes.segment())
            seq = changes.entries[-1][0]
        else:
            changes.get_ready(scratch, name, model)


@contextmanager
def published_at_once(store: Store, name: str, model: str) -> Iterator[Transaction]:
    """A transaction whose changes can be recalled when the block ends.

    It is quickest if the block also stores the vectors and scores of the texts that it writes.
    """
    home, is_done = store.home, False
    with _held_when_nearly_current(store, name, model) as (held, index, is_current):
        earlier = withdrawals.names(home, name)
        with held.write() as tx:
            yield tx
            changes = _Changes.made_by(tx, model)
            shown = read_manifest(home).corpora.get(name)
            # Only a memory that changes or goes can close a conflict.
            only_adds = is_current and not tx.withdrawn
        if index and shown and changes.is_ready:
            index = index.but(segments=index.segments | changes.written(home, name))
            index = changes.moved_on(index) if is_current else index
            if only_adds:
                show(home, name, shown.but(index=index))
            else:
                with held.read() as tx:
                    show(home, name, _published(tx, corpora.get(tx, name), index))
                withdrawals.remove(home, name, withdrawals.names(home, name) - earlier)
            is_done = True
    if not is_done:
        catch_up(store, name)
    elif index and compaction.crowded(index):
        with suppress(Timeout), compaction.index_lock(home, name, timeout=0):
            compaction.merge_small(store, name)


@contextmanager
def _held_when_nearly_current(
    store: Store, name: str, model: str
) -> Iterator[tuple[Store, PublishedIndex | None, bool]]:
    for is_last_try in (False, True):
        with store.held() as held:
            with held.read() as tx:
                index, backlog = index_and_backlog(tx, name, model, _SMALL_BACKLOG)
            is_current = bool(index) and not backlog and not withdrawals.names(store.home, name)
            if is_current or is_last_try or backlog == _SMALL_BACKLOG:
                yield held, index, is_current
                return
        catch_up(store, name)


def _add_a_segment(
    store: Store, name: str, draft: PublishedIndex | None
) -> tuple[PublishedIndex | None, bool]:
    """An index that is built anew stays a draft until it is whole, while the old one is served."""
    home = store.home
    with store.read() as tx:
        corpus, withdrawn = corpora.find(tx, name), withdrawals.names(home, name)
        if not corpus or not corpus.enabled:
            show(home, name, _published(tx, corpus, None) if corpus else None)
            withdrawals.remove(home, name, withdrawn)
            return None, True
        model = home.policy(name).embedding.model
        served = usable_index(tx, name, model)
        start = served or (draft if draft and draft.model == model else PublishedIndex(model=model))
        changes = _Changes.after(tx, name, model, start.audit_seq)
        shown = read_manifest(home).corpora.get(name)
    if not changes.is_ready:
        changes.get_ready(store, name, model)
        return draft, False

    segments = start.segments | changes.written(home, name)
    if shown and shown.index and not served and not changes.is_the_rest:
        return changes.moved_on(start).but(segments=segments), False
    with store.read() as tx:
        # Clients may have added segments since, which show later states and so must stay last.
        latest = (served and read_manifest(home).index_of(name)) or start
        is_still_on = any(each.name == name and each.enabled for each in corpora.every(tx))
        if is_still_on:
            index = changes.moved_on(latest).but(segments=segments | latest.segments)
            show(home, name, _published(tx, corpus, index))
            withdrawals.remove(home, name, withdrawn if changes.is_the_rest else ())
    return None, is_still_on and changes.is_the_rest


def _disputed(tx: Transaction, name: str) -> Keys:
    return np.unique(keys_of(memories.disputed(tx, name)))


def _published(tx: Transaction, corpus: Corpus, index: PublishedIndex | None) -> PublishedCorpus:
    name = corpus.name
    if index:
        keys = _disputed(tx, name)
        file = name_of_disputed(keys)
        if file and file != index.disputed:
            write_arrays(tx.home.segments(name) / file, {"ids": keys})
        index = index.but(disputed=file)
    return PublishedCorpus(privacy=corpus.privacy, index=index, epoch=tombstones.epoch(tx, name))
