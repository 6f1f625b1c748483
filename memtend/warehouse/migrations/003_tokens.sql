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
