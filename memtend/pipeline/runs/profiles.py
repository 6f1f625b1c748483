"""Keeping a profile score for every memory that has a subject."""

import numpy as np

from memtend.models.files import ENCODER
from memtend.models.heads.profile import profile_scores
from memtend.pipeline.runs.embedding import vectors_of
from memtend.store.database import Store
from memtend.store.tables import profiles, vectors


def catch_up(store: Store, corpus: str) -> None:
    with store.read() as tx:
        packed = profiles.texts_to_score(tx, corpus, ENCODER)
    if not packed:
        return
    by_text = {text: vectors.unpacked(blob) for text, blob in packed.items() if blob}
    by_text |= vectors_of([text for text in packed if text not in by_text], ENCODER)
    scores = profile_scores(np.stack(list(by_text.values())))
    with store.write(published=False) as tx:
        profiles.save(tx, corpus, dict(zip(by_text, scores.tolist(), strict=True)))
