-- What waits at a provider's Batch API. None of it is text.

-- A row is written before anything is sent, and goes when the provider's files are deleted.
CREATE TABLE store.provider_batches (
    id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    run_id VARCHAR NOT NULL,
    host VARCHAR NOT NULL,
    stage VARCHAR NOT NULL,
    requests INTEGER NOT NULL,
    submitted_at TIMESTAMP NOT NULL,
    file_id VARCHAR,
    remote_id VARCHAR,
    collected BOOLEAN NOT NULL
);

-- A conversation is not due while it has a row here.
CREATE TABLE store.provider_requests (
    provider_batch VARCHAR NOT NULL,
    line INTEGER NOT NULL,
    corpus VARCHAR NOT NULL,
    key VARCHAR NOT NULL,
    request VARCHAR NOT NULL,
    lineage VARCHAR[] NOT NULL,
    removed VARCHAR[] NOT NULL
);

-- Such a call holds an estimate until its batch is collected.
ALTER TABLE store.model_calls ADD COLUMN provider_batch VARCHAR;
ALTER TABLE store.model_calls ADD COLUMN line INTEGER;

-- How many of the conversation's messages went to the provider. Any more wait for a later batch.
ALTER TABLE store.claims ADD COLUMN submitted_messages INTEGER;
