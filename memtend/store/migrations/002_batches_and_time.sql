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

CREATE MACRO store.is_protected(pinned, source, priority) AS
    pinned OR source = 'user' OR priority = 'constraint';

CREATE MACRO store.count_tokens(text) AS ceil(length(text) / 4)::INTEGER;

-- A citation keeps when it was said, and keyed hashes of its passage, by which a copy is known.
ALTER TABLE store.memories ALTER citations TYPE STRUCT(
    conversation_key VARCHAR, conversation_id VARCHAR, message_ids VARCHAR[],
    subject_hash VARCHAR, worded BOOLEAN, passages VARCHAR[], said_at TIMESTAMP
)[] USING [
    struct_insert(c, passages := []::VARCHAR[], said_at := NULL::TIMESTAMP) FOR c IN citations
];

ALTER TABLE store.memories ADD valid_from TIMESTAMP;
ALTER TABLE store.memories ALTER valid_from TYPE TIMESTAMP USING created_at;
ALTER TABLE store.memories ADD valid_to TIMESTAMP;
ALTER TABLE store.memories ADD superseded_by VARCHAR;
ALTER TABLE store.memories ADD happened_on DATE;

ALTER TABLE store.corpora ADD follows_by_default BOOLEAN DEFAULT false;

-- How surely a subject's memory belongs in their profile. Like a vector, it derives from the text.
CREATE TABLE store.profile_scores (
    memory_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    score FLOAT NOT NULL
);
