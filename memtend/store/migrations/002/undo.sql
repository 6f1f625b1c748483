-- Which step of an undo reversed which step of its target. Steps are numbered as in the audit log,
-- and step 0 stands for the run itself.
CREATE TABLE store.reversals (
    run_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    step BIGINT NOT NULL,
    target_id VARCHAR NOT NULL,
    target_step BIGINT NOT NULL,
    -- False while this step is itself reversed.
    in_force BOOLEAN NOT NULL
);

-- Format 1 named the target only in the reason.
INSERT INTO store.reversals
SELECT DISTINCT undo.run_id, undo.corpus, unnest([0, undo.step]), target.run_id,
       unnest([0, target.step]), runs.status <> 'undone'
FROM store.audit undo
JOIN store.runs ON runs.id = undo.run_id AND runs.flow = 'undo'
JOIN store.audit target
    ON target.memory_id = undo.memory_id AND undo.reason = 'Undoes run ' || target.run_id || '.';

-- The status that a run gets back if its undo is undone.
ALTER TABLE store.runs ADD status_before_undo VARCHAR;

-- The recall counts of removed memories, for as long as they can be restored.
CREATE TABLE store.former_uses (
    memory_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    recalls BIGINT NOT NULL,
    last_recalled_at TIMESTAMP NOT NULL,
    removed_at TIMESTAMP NOT NULL
);
