-- A citation keeps keyed hashes of the passage that it rests on, so that a copy is recognised.
ALTER TABLE store.memories ALTER citations TYPE STRUCT(
    conversation_key VARCHAR, conversation_id VARCHAR, message_ids VARCHAR[],
    subject_hash VARCHAR, worded BOOLEAN, passages VARCHAR[]
)[] USING [struct_insert(c, passages := []::VARCHAR[]) FOR c IN citations];
