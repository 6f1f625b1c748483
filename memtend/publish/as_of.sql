-- A memory's state at a moment is the before-image of its first change after that moment, or its
-- present state if it has not changed since. So old audit payloads are not needed.
CREATE MACRO memories_as_of(moment) AS TABLE
WITH next_change AS (
    SELECT memory_id, CASE WHEN operation = 'erase' THEN after ELSE before END AS image
    FROM audit_log
    WHERE recorded_at > moment::TIMESTAMP
      AND (operation IN ('create', 'restore') OR coalesce(before, after) IS NOT NULL)
    QUALIFY row_number() OVER (PARTITION BY memory_id ORDER BY seq) = 1
)
SELECT id, corpus, subject, text, kind, scope, project, priority, source, status, created_at
FROM memories WHERE id NOT IN (SELECT memory_id FROM next_change)
UNION ALL
SELECT memory_id, image ->> 'corpus', image ->> 'subject', image ->> 'text', image ->> 'kind',
       image ->> 'scope', image ->> 'project', image ->> 'priority', image ->> 'source',
       image ->> 'status', (image ->> 'created_at')::TIMESTAMP
FROM next_change WHERE image IS NOT NULL AND (image ->> 'valid_to') IS NULL;
