"""Publish: swapping in the analysts' copy and the recall indexes, if they are behind."""

import shutil
from contextlib import suppress

import numpy as np

from memtend.errors import MemtendError
from memtend.home import Home
from memtend.publish import analysts
from memtend.publish.manifest import (
    INDEX_FORMAT,
    Manifest,
    PublishedCorpus,
    index_prefix,
    read_manifest,
    write_manifest,
)
from memtend.schemas.corpus import Corpus
from memtend.schemas.counts import Published
from memtend.store import withdrawals
from memtend.store.database import Store
from memtend.store.tables import corpora, memories, tombstones, vectors


def publish(home: Home) -> Published:
    store = Store(home)
    home.require()
    with home.lock("publish"):
        shown = read_manifest(home)
        draft = home.private / "warehouse.new"
        with store.read() as tx:
            revision, every = tx.revision, corpora.every(tx)
            # Under the store's lock, each of these has been committed or never will be.
            withdrawn = withdrawals.names(home)
            epochs = {corpus.name: tombstones.epoch(tx, corpus.name) for corpus in every}
            included = tuple(c.name for c in every if home.policy(c.name).analysts_copy)
            behind = (revision, included) != (shown.revision, shown.in_analysts_copy)
            if behind := behind or not home.analysts_copy.exists():
                analysts.write_copy(tx, draft, included)
        if behind:
            draft.replace(home.analysts_copy)

        manifest = Manifest(
            revision=revision,
            in_analysts_copy=included,
            corpora={
                corpus.name: PublishedCorpus(
                    privacy=corpus.privacy,
                    index=_index(store, corpus) if corpus.enabled else None,
                    epoch=epochs[corpus.name],
                )
                for corpus in every
            },
        )
        if manifest != shown:
            write_manifest(home, manifest)
        withdrawals.remove(home, withdrawn)
        _remove_other_indexes(home, manifest)
    old, new = ({c.index for c in each.corpora.values()} for each in (shown, manifest))
    return Published(rebuilt=len(new - old - {None}) + behind)


def publish_what_can_be(home: Home) -> None:
    """After a failure, whose own error is the one to report."""
    with suppress(MemtendError):
        publish(home)


def _index(store: Store, corpus: Corpus) -> str:
    """The folder of an index that is up to date, which is built unless it is there."""
    home = store.home
    model = home.policy(corpus.name).embedding.model
    made_with = home.keyed("index", f"{INDEX_FORMAT} {model}")[:8]
    folder = home.published / f"{index_prefix(corpus)}{made_with}"
    if folder.exists():
        return folder.name

    from memtend.pipeline.runs import embedding, profiles
    from memtend.recall.index import write_index

    while True:
        embedding.catch_up(store, corpus.name, model)
        profiles.catch_up(store, corpus.name)
        with store.read() as tx:
            active = memories.recallable(tx, corpus.name)
            points = vectors.load(tx, corpus.name, model)
        # They differ if someone added or reworded a memory while the others were embedded.
        if [memory.id for memory in active] == list(points.ids):
            break

    draft = folder.with_name(f".{folder.name}")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    write_index(draft, active, np.ascontiguousarray(points.vectors), model)
    draft.rename(folder)
    return folder.name


def _remove_other_indexes(home: Home, manifest: Manifest) -> None:
    current = {corpus.index for corpus in manifest.corpora.values()}
    for folder in home.published.iterdir():
        if folder.is_dir() and folder.name not in current and folder != home.withdrawn:
            shutil.rmtree(folder)
