"""Filling a home with many people's memories, quickly: in SQL, and with random vectors.

The rows are as an import leaves them, but for the audit log's hashes, which form no chain.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars

from benchmarks import workload
from benchmarks.jobs import CORPUS, embedding_model
from benchmarks.stopwatch import Timing, timed
from memtend.actions.manage_corpus import ensure
from memtend.home import Home
from memtend.models.embedding import embed
from memtend.pipeline.publish import publish, publish_indexes
from memtend.schemas.policy import Privacy
from memtend.store.database import Store
from memtend.store.tables import vectors

MEMORIES_A_SUBJECT = 10

_OTHER_CORPUS = "other"
_TEXTS = 10_007
_ROWS_A_COMMIT = 100_000
_SETTINGS = """
forgetting.subject_capacity = 100000
server.requests_per_minute = 10000000
server.subject_requests_per_minute = 10000000
"""
# A subject's memories are scattered, as they are when people come and go. A few are of another
# corpus, for everyone or ended, since DuckDB skips a filter that every row passes.
_FILL = """
    CREATE OR REPLACE TEMP TABLE new AS
    SELECT md5(n::VARCHAR)[:24] AS id, if(n % 997 = 1, $other, $corpus) AS corpus,
           if(n <> 2, 'user-' || (n % $subjects), NULL) AS subject,
           text, 'fact' AS kind, 'user' AS scope, []::VARCHAR[] AS tech, 'preference' AS priority,
           'import' AS source, 'active' AS status, false AS pinned, $now AS created_at,
           $now AS renewed_at, $now AS valid_from, if(n % 101 = 3, $now, NULL) AS valid_to,
           []::VARCHAR[] AS derived_from,
           [{conversation_key: NULL::VARCHAR, conversation_id: NULL::VARCHAR, subject_hash: hash,
             message_ids: []::VARCHAR[], worded: true, passages: []::VARCHAR[], said_at: $now}]
               AS citations,
           n + 1 AS arrival, vector
    FROM read_parquet($file)"""
_SPREAD = """
    INSERT INTO store.memories BY NAME SELECT * EXCLUDE (vector) FROM new;
    INSERT INTO store.judged SELECT id, corpus, created_at FROM new;
    INSERT INTO store.profile_scores SELECT id, corpus, arrival % 10 / 10 FROM new;
    INSERT INTO store.audit BY NAME
    SELECT arrival AS seq, arrival AS step, created_at AS recorded_at, 'load' AS run_id, corpus,
           'load' AS actor, 'create' AS operation, id AS memory_id, 1 AS memory_delta,
           store.count_tokens(text) AS token_delta, sha256('i' || id) AS images_digest,
           sha256('r' || id) AS reason_digest, sha256(id) AS hash, 'Imported.' AS reason,
           md5('i' || id)[:24] AS images_salt, md5('r' || id)[:24] AS reason_salt,
           json_merge_patch(to_json(memory), '{"arrival": null}')::VARCHAR AS after
    FROM (SELECT * EXCLUDE (vector) FROM new) AS memory"""


def fill(root: Path, size: int) -> Timing:
    """Returns what building the recall index from the store took."""
    home, model = Home(root), embedding_model()
    store, subjects = Store.create(home), max(1, size // MEMORIES_A_SUBJECT)
    home.settings.write_text(_SETTINGS, encoding="utf-8")
    for name in (CORPUS, _OTHER_CORPUS):
        ensure(store, name, Privacy.PERSONAL)
    texts, width = workload.memories(min(size, _TEXTS)), embed(["width"], model).shape[1]
    for start in range(0, size, _ROWS_A_COMMIT):
        numbers = range(start, min(size, start + _ROWS_A_COMMIT))
        points = np.random.default_rng(start).standard_normal((len(numbers), width), np.float32)
        points /= np.linalg.norm(points, axis=1, keepdims=True)
        columns = {
            "n": numbers,
            "text": [texts[n % len(texts)] for n in numbers],
            "hash": [home.subject_hash(subject(n % subjects)) for n in numbers],
            "vector": list(map(vectors.packed, points)),
        }
        with TemporaryDirectory() as folder, store.write() as tx:
            polars.DataFrame(columns).write_parquet(file := f"{folder}/rows.parquet")
            tx.execute(
                _FILL, corpus=CORPUS, other=_OTHER_CORPUS, subjects=subjects, now=tx.now, file=file
            )
            tx.execute("INSERT INTO store.vectors SELECT id, corpus, $m, vector FROM new", m=model)
            tx.execute(_SPREAD)
    with timed() as watch:
        publish_indexes(home)
    publish(home)
    return watch.timing


def subject(number: int) -> str:
    return f"user-{number}"
