-- A small change finds its rows without reading the whole table. This file runs last, since a
-- table with an index cannot be altered.
CREATE INDEX memories_by_id ON store.memories (id);
CREATE INDEX memories_by_subject ON store.memories (subject);
CREATE INDEX vectors_by_memory ON store.vectors (memory_id);
CREATE INDEX profile_scores_by_memory ON store.profile_scores (memory_id);
CREATE INDEX judged_by_memory ON store.judged (memory_id);
