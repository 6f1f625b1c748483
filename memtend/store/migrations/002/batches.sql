-- What the stages of a run hand to each other, so that Prefect needs only ids.

-- `body` and `plan` hold text, and are emptied once the batch is applied.
CREATE TABLE store.batches (
    run_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    number INTEGER NOT NULL,
    conversations INTEGER NOT NULL,
    memory_ids VARCHAR[] NOT NULL,
    applied BOOLEAN NOT NULL,
    body VARCHAR,
    plan VARCHAR,
    embedded_texts VARCHAR[],
    vectors BLOB[]
);

-- A conversation's summary or candidates. They outlive a failed run, so the next one resumes.
CREATE TABLE store.drafts (
    key VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    stage VARCHAR NOT NULL,
    -- A keyed hash of the transcript and the settings that it was made from.
    version VARCHAR NOT NULL,
    failed BOOLEAN NOT NULL,
    body VARCHAR NOT NULL,
    stored_at TIMESTAMP NOT NULL
);

-- The number of the batch that holds the claim, as a run may have two under way.
ALTER TABLE store.claims ADD COLUMN batch INTEGER;
