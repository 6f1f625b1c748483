-- The recall index is fed from the audit log, so a corpus needs no counter of its own.
ALTER TABLE store.corpora DROP revision;

-- Counted apart from `revision`, since use alone is no reason to publish.
ALTER TABLE store.state ADD use_revision BIGINT DEFAULT 0;

-- The first link of the chain, which every copy of a conversation shares.
ALTER TABLE store.conversations ADD first_link BIGINT;
ALTER TABLE store.conversations ALTER first_link TYPE BIGINT USING chain[1];
