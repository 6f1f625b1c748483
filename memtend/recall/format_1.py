"""Reading an index of format 1, which is served until the first publish replaces it."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np

from memtend.publish.segment import keys_of
from memtend.recall.index import Index
from memtend.recall.indexing import segment_of
from memtend.schemas.recall import Recalled
from memtend.text.languages import ENGLISH


def index_in(folder: Path) -> Index:
    records = (folder / "memories.bin").read_bytes()
    with np.load(folder / "catalogue.npz") as catalogue:
        bounds = pairwise(catalogue["offsets"].tolist())
    memories = [Recalled.model_validate_json(records[start:stop]) for start, stop in bounds]
    # That format stemmed everything as English.
    segment = segment_of(memories, np.load(folder / "vectors.npy"), language=lambda _: ENGLISH)
    model = json.loads((folder / "index.json").read_bytes())["model"]
    return Index([segment], model, np.sort(keys_of(m.id for m in memories if m.disputed)))
