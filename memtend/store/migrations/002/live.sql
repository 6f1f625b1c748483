-- An application's own labels: an object, and a list of those that the memory had before.
ALTER TABLE store.memories ADD metadata JSON DEFAULT '{}';
ALTER TABLE store.memories ADD earlier_metadata JSON DEFAULT '[]';

-- A keyed hash of the idempotency key of the request that it carried out.
ALTER TABLE store.runs ADD request VARCHAR;
