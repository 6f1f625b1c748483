"""Compaction: merging small segments, and dropping the rows that later ones have replaced."""

import math
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import reduce

import numpy as np
from filelock import FileLock

from memtend.home import Home
from memtend.publish.manifest import PublishedIndex, read_manifest, show
from memtend.publish.segment import Keys, Mask, Segment, are_among, keys_of, merged
from memtend.schemas.memory import new_id
from memtend.store.database import Store

# So many segments of like size become one.
_FAN_IN = 8
# A segment of this size is merged no further, which bounds the memory that a merge needs.
_FULL = _FAN_IN**5
WORTH_REWRITING = 0.25


def index_lock(home: Home, corpus: str, timeout: float = -1) -> FileLock:
    """Held by whoever rewrites a corpus's segments. Writers may add segments meanwhile."""
    return home.lock(f"index-{corpus}", timeout)


def merge_small(store: Store, corpus: str) -> None:
    """Hold the index lock."""
    while (index := read_manifest(store.home).index_of(corpus)) and (alike := crowded(index)):
        merge(store, corpus, index, alike)


def crowded(index: PublishedIndex) -> list[str]:
    """Segments of like size that are enough to be merged."""
    tiers = defaultdict(list)
    for name, size in index.segments.items():
        if size < _FULL:
            tiers[int(math.log2(max(size, 1)) / math.log2(_FAN_IN))].append(name)
    return next((names[:_FAN_IN] for names in tiers.values() if len(names) >= _FAN_IN), [])


def drop_replaced(store: Store, corpus: str, tolerated: float) -> None:
    """Rewrite each segment in which more than this share is replaced. Hold the index lock."""
    if not (index := read_manifest(store.home).index_of(corpus)):
        return
    segments = _mapped(store.home, corpus, index)
    names = list(segments)
    for place, name in enumerate(names, start=1):
        ids = segments[name].ids
        replaced = sum(are_among(segments[later].replaces, ids).sum() for later in names[place:])
        is_worn = replaced > tolerated * len(ids)
        if is_worn and (latest := read_manifest(store.home).index_of(corpus)):
            merge(store, corpus, latest, [name])


def remove_unlisted(store: Store, corpus: str) -> None:
    """Remove the files that the manifest does not name. Hold the index lock."""
    folder = store.home.segments(corpus)
    with store.locked():
        if index := read_manifest(store.home).index_of(corpus):
            for path in folder.glob("*"):
                if path.name not in index.files:
                    path.unlink()
        elif folder.exists():
            shutil.rmtree(folder)


def holds_any(home: Home, memory_ids: Collection[str]) -> bool:
    """Whether a segment has a row of one of these, served or not."""
    keys = keys_of(memory_ids)
    for corpus in read_manifest(home).corpora:
        with index_lock(home, corpus):
            index = read_manifest(home).index_of(corpus)
            segments = _mapped(home, corpus, index).values() if index else ()
            if any(are_among(keys, segment.ids).any() for segment in segments):
                return True
    return False


def merge(store: Store, corpus: str, index: PublishedIndex, names: Collection[str]) -> None:
    """Only rows that nothing has replaced are kept, so the result can follow all the others."""
    home, segments = store.home, _mapped(store.home, corpus, index)
    others = [name for name in segments if name not in names]
    parts = [(segments[name], _still_count(name, segments)) for name in names]
    whole = merged(parts, _still_to_replace(names, segments))
    made = {new_id(): whole.size} if whole.size else {}
    for name in made:
        whole.write(home.segments(corpus) / name)

    with store.locked():
        manifest = read_manifest(home)
        if latest := manifest.index_of(corpus):
            added = {name: size for name, size in latest.segments.items() if name not in segments}
            sizes = {name: index.segments[name] for name in others} | made | added
            show(home, corpus, manifest.corpora[corpus].but(index=latest.but(segments=sizes)))
    for name in names:
        (home.segments(corpus) / name).unlink()


def _still_count(name: str, segments: Mapping[str, Segment]) -> Mask:
    ids = segments[name].rows["id"].copy()
    later = list(segments.values())[list(segments).index(name) + 1 :]
    replaced = (are_among(ids, each.replaces) for each in later if len(each.replaces))
    return ~reduce(np.logical_or, replaced, np.zeros(len(ids), bool))


def _still_to_replace(names: Collection[str], segments: Mapping[str, Segment]) -> Keys:
    """The ids that these segments replace in one that stays, unless they came back in another."""
    to_replace = keys_of(())
    for name, segment in segments.items():
        if name in names:
            to_replace = np.union1d(to_replace, segment.replaces)
        else:
            to_replace = to_replace[~are_among(to_replace, segment.ids)]
    held = (are_among(to_replace, each.ids) for n, each in segments.items() if n not in names)
    return to_replace[reduce(np.logical_or, held, np.zeros(len(to_replace), bool))]


def _mapped(home: Home, corpus: str, index: PublishedIndex) -> dict[str, Segment]:
    return {name: Segment.mapped(home.segments(corpus) / name) for name in index.segments}
