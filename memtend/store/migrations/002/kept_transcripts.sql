-- Whole redacted conversations, for a rebuild. Empty unless `forgetting.transcript_days` is set.
CREATE TABLE store.kept_transcripts (
    key VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    body VARCHAR NOT NULL,
    stored_at TIMESTAMP NOT NULL
);
