"""Restoring a backup. The home appears only once it is verified, and the erased are gone."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from memtend.actions import erase
from memtend.actions.backups import archive
from memtend.actions.backups.receipts import codes_in, erasure_of
from memtend.errors import GateError, InputError
from memtend.home import Home
from memtend.pipeline.publish import publish
from memtend.schemas.backup import Backup, Restored
from memtend.store.database import Store
from memtend.store.tables import audit, batches, claims, corpora, runs

# Inside the home's folder, which may be a disk of its own.
_DRAFT = ".restoring"


def restore(home: Home, source: Path, receipts: Sequence[Path], actor: str) -> Restored:
    if not source.is_file():
        raise InputError(f"{source} is not a file. Name one that `memtend backup` made.")
    if any(path.name not in (_DRAFT, "lost+found") for path in home.root.glob("*")):
        raise InputError(
            f"{home.root} is not empty, and a restore replaces nothing. Move it away, or name a "
            "new folder with --home."
        )
    codes, draft = codes_in(receipts), Home(home.root / _DRAFT)
    shutil.rmtree(draft.root, ignore_errors=True)
    try:
        draft.private.mkdir(mode=0o700, parents=True)
        restored = _make_ready(draft, archive.unpack(source, draft.root), codes, actor)
        # The store comes last, as that makes the folder a home.
        for path in sorted(draft.root.iterdir(), key=lambda path: path == draft.private):
            path.rename(home.root / path.name)
    finally:
        shutil.rmtree(draft.root, ignore_errors=True)
    return restored


def _make_ready(home: Home, backup: Backup, codes: Mapping[str, Path], actor: str) -> Restored:
    with Store(home).write() as tx:
        is_the_same = audit.head(tx) == (backup.entries, backup.head)
        if broken := audit.first_break(tx) or (not is_the_same and "it ends elsewhere"):
            raise GateError(f"The backup's audit chain is broken: {broken}. Nothing was restored.")
        # The runs that were under way did not die of their conversations.
        for corpus in corpora.every(tx):
            runs.mark_crashed(tx, corpus.name)
            claims.release(tx, corpus.name)
            batches.clear(tx, corpus.name)
    erase.request_again(home, [erasure_of(home, code, file, actor) for code, file in codes.items()])
    # The backup may have been made while an erasure was under way.
    home.erasing.touch()
    erased = erase.finish_pending(home)
    publish(home)
    return Restored(backup=backup, erasures=tuple(erased))
