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
