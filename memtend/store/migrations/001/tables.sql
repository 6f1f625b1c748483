-- Times are UTC. Only tables that are upserted have a key: the lock keeps the rest unique, and an
-- index would slow every bulk write.

CREATE TABLE store.state (
    revision BIGINT NOT NULL,
    audit_seal VARCHAR,
    swept_at TIMESTAMP,
    swept_by VARCHAR
);
INSERT INTO store.state (revision) VALUES (0);

CREATE TABLE store.corpora (
    name VARCHAR NOT NULL,
    privacy VARCHAR NOT NULL,
    engine STRUCT(model VARCHAR, host VARCHAR, local_models BOOLEAN) NOT NULL,
    enabled BOOLEAN NOT NULL,
    created_at TIMESTAMP NOT NULL,
    revision BIGINT NOT NULL
);

CREATE TABLE store.runs (
    id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    flow VARCHAR NOT NULL,
    actor VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    started_at TIMESTAMP NOT NULL,
    finished_at TIMESTAMP,
    error VARCHAR,
    policy VARCHAR,
    prefect_run_id VARCHAR
);

CREATE TABLE store.conversations (
    key VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    id VARCHAR,
    subject_hash VARCHAR,
    chain BIGINT[] NOT NULL,
    tip BIGINT NOT NULL,
    watermark INTEGER NOT NULL,
    status VARCHAR NOT NULL,
    reason VARCHAR,
    last_message_at TIMESTAMP,
    due_at TIMESTAMP NOT NULL,
    arrival BIGINT,
    run_id VARCHAR
);

-- The redacted messages that wait to be curated: always the last ones of their conversation.
CREATE TABLE store.transcripts (
    key VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    body VARCHAR NOT NULL,
    stored_at TIMESTAMP NOT NULL
);

-- A claim that outlives its run shows which conversations were in hand when a worker died.
CREATE TABLE store.claims (
    key VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    held BOOLEAN NOT NULL,
    batch_limit INTEGER,
    crashes INTEGER NOT NULL
);

CREATE TABLE store.source_files (corpus VARCHAR NOT NULL, stamp VARCHAR NOT NULL);

CREATE TABLE store.summaries (
    key VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    run_id VARCHAR NOT NULL,
    lines STRUCT(text VARCHAR, message_ids VARCHAR[])[] NOT NULL,
    stored_at TIMESTAMP NOT NULL
);

CREATE TABLE store.sightings (
    pattern_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    project VARCHAR,
    citation STRUCT(
        conversation_key VARCHAR, conversation_id VARCHAR, message_ids VARCHAR[],
        subject_hash VARCHAR, worded BOOLEAN
    ) NOT NULL,
    said_at TIMESTAMP NOT NULL,
    stored_at TIMESTAMP NOT NULL
);

CREATE TABLE store.memories (
    id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    subject VARCHAR,
    text VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    scope VARCHAR NOT NULL,
    project VARCHAR,
    tech VARCHAR[] NOT NULL,
    priority VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    pinned BOOLEAN NOT NULL,
    created_at TIMESTAMP NOT NULL,
    renewed_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP,
    citations STRUCT(
        conversation_key VARCHAR, conversation_id VARCHAR, message_ids VARCHAR[],
        subject_hash VARCHAR, worded BOOLEAN
    )[] NOT NULL,
    derived_from VARCHAR[] NOT NULL,
    -- The audit entry that created it, which orders memories said at the same time.
    arrival BIGINT NOT NULL
);

CREATE TABLE store.vectors (
    memory_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    vector BLOB NOT NULL
);

CREATE TABLE store.judged (
    memory_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    judged_at TIMESTAMP NOT NULL
);

CREATE TABLE store.uses (
    memory_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    recalls BIGINT NOT NULL,
    last_recalled_at TIMESTAMP NOT NULL,
    PRIMARY KEY (memory_id)
);

CREATE TABLE store.recalls (
    corpus VARCHAR NOT NULL,
    day DATE NOT NULL,
    queries BIGINT NOT NULL,
    query_tokens BIGINT NOT NULL,
    recalled_tokens BIGINT NOT NULL,
    PRIMARY KEY (corpus, day)
);

CREATE TABLE store.snapshots (
    corpus VARCHAR NOT NULL,
    chat_hash VARCHAR NOT NULL,
    subject_hash VARCHAR,
    persona VARCHAR NOT NULL,
    core VARCHAR NOT NULL,
    memory_ids VARCHAR[] NOT NULL,
    version INTEGER NOT NULL,
    refreshed_at TIMESTAMP NOT NULL,
    used_at TIMESTAMP NOT NULL
);

-- Only saved and held plans keep their body.
CREATE TABLE store.plans (
    id VARCHAR NOT NULL,
    run_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    status VARCHAR NOT NULL,
    body VARCHAR,
    stored_at TIMESTAMP NOT NULL
);

CREATE TABLE store.verdicts (
    run_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    memory_id VARCHAR,
    action VARCHAR NOT NULL,
    other_id VARCHAR,
    reason VARCHAR,
    refusal VARCHAR,
    basis VARCHAR,
    recorded_at TIMESTAMP NOT NULL
);

-- The hash covers the columns down to reason_digest. The rest can be removed without breaking it.
CREATE TABLE store.audit (
    seq BIGINT NOT NULL,
    recorded_at TIMESTAMP NOT NULL,
    run_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    actor VARCHAR NOT NULL,
    operation VARCHAR NOT NULL,
    memory_id VARCHAR NOT NULL,
    step BIGINT NOT NULL,
    memory_delta INTEGER NOT NULL,
    token_delta INTEGER NOT NULL,
    images_digest VARCHAR NOT NULL,
    reason_digest VARCHAR NOT NULL,
    hash VARCHAR NOT NULL,
    images_salt VARCHAR,
    before VARCHAR,
    after VARCHAR,
    reason_salt VARCHAR,
    reason VARCHAR,
    basis VARCHAR
);

CREATE TABLE store.losses (
    corpus VARCHAR NOT NULL,
    run_id VARCHAR NOT NULL,
    memory_id VARCHAR NOT NULL,
    subject_hash VARCHAR,
    tokens INTEGER NOT NULL,
    lost_at TIMESTAMP NOT NULL
);

CREATE TABLE store.reviews (
    id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    memory_ids VARCHAR[] NOT NULL,
    reason VARCHAR,
    proposal VARCHAR,
    basis VARCHAR,
    mark VARCHAR,
    run_id VARCHAR NOT NULL,
    opened_at TIMESTAMP NOT NULL,
    settled_in VARCHAR,
    settled_at TIMESTAMP
);

-- Keyed hashes of what a person deleted, rejected or undid.
CREATE TABLE store.dismissals (
    corpus VARCHAR NOT NULL,
    run_id VARCHAR NOT NULL,
    mark VARCHAR NOT NULL
);

CREATE TABLE store.model_calls (
    run_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    stage VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    called_at TIMESTAMP NOT NULL,
    prompt_tokens BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    cost_usd DOUBLE,
    outcome VARCHAR NOT NULL
);

-- `lineage` names every memory, conversation and subject that the model saw for this reply.
CREATE TABLE store.replies (
    request VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    topic VARCHAR NOT NULL,
    lineage VARCHAR[] NOT NULL,
    body VARCHAR,
    stored_at TIMESTAMP NOT NULL
);

CREATE TABLE store.erasures (
    id VARCHAR NOT NULL,
    target VARCHAR NOT NULL,
    corpus VARCHAR,
    trace VARCHAR,
    actor VARCHAR NOT NULL,
    requested_at TIMESTAMP NOT NULL,
    status VARCHAR NOT NULL,
    memory_ids VARCHAR[] NOT NULL,
    removed JSON NOT NULL
);

CREATE TABLE store.tombstones (corpus VARCHAR, digest VARCHAR NOT NULL, cutoff TIMESTAMP NOT NULL);

-- A row for each corpus of a token, so that deleting a corpus takes its permissions with it.
CREATE TABLE store.tokens (
    name VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    role VARCHAR NOT NULL,
    subject VARCHAR,
    subject_hash VARCHAR,
    created_at TIMESTAMP NOT NULL
);
