-- Keyed hashes of the messages that rows or spans have brought, so that later ones can be added.
ALTER TABLE store.conversations ADD marks BIGINT[] DEFAULT [];
-- Whose such a conversation is, in a personal corpus, since its later rows may not say.
ALTER TABLE store.conversations ADD subject VARCHAR;

-- A keyed hash of the folder, glob or URL under which the file was found.
ALTER TABLE store.source_files ADD source VARCHAR;

-- How far each table has been read. `source` is a keyed hash of its address and its settings.
CREATE TABLE store.source_cursors (
    corpus VARCHAR NOT NULL,
    source VARCHAR NOT NULL,
    reached VARCHAR,
    recent_rows BIGINT
);

-- Keyed hashes of the records that each import has read.
CREATE TABLE store.imports (corpus VARCHAR NOT NULL, run_id VARCHAR NOT NULL, mark VARCHAR NOT NULL);
