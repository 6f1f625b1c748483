-- The reviews that a run answered. A row outlives an undo, so that the undo can be undone.
CREATE TABLE store.answers (
    run_id VARCHAR NOT NULL,
    corpus VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    answer VARCHAR NOT NULL,
    is_final BOOLEAN NOT NULL
);

-- Format 1 let reviews fall out of step with their memories, so its rows are mended on the way.
CREATE TABLE store.mended_reviews AS
WITH ranked AS (
    SELECT r.*, kind IN ('suggestion', 'promotion', 'risk') AS admits,
           coalesce(stored, 0) = len(memory_ids) AND (proposed OR NOT admits) AS answerable,
           row_number() OVER (
               PARTITION BY list_sort(memory_ids), if(admits, 'admission', kind),
                            if(kind IN ('rewording', 'held_plan'), mark, '')
               ORDER BY status <> 'open', opened_at DESC) = 1 AS leads
    FROM store.reviews r LEFT JOIN (
        SELECT review AS id, count(*) AS stored, bool_and(status = 'proposed') AS proposed
        FROM (SELECT id AS review, unnest(memory_ids) AS id FROM store.reviews)
        JOIN store.memories USING (id) GROUP BY review
    ) USING (id)
)
SELECT * EXCLUDE (admits, answerable, leads) REPLACE (
           CASE WHEN answerable AND leads AND admits THEN 'open'
                WHEN status = 'open' AND NOT (answerable AND leads) THEN 'lapsed'
                ELSE status END AS status),
       -- A closed conflict that is not opened again, although both of its sides stand.
       kind = 'conflict' AND status <> 'open' AND answerable AS is_final,
       -- How often its memories had been recalled when it was opened.
       0::BIGINT AS recalls
FROM ranked;
DROP TABLE store.reviews;
ALTER TABLE store.mended_reviews RENAME TO reviews;

INSERT INTO store.answers
SELECT settled_in, corpus, id, status, is_final FROM store.reviews
WHERE settled_in IS NOT NULL AND status IN ('approved', 'rejected', 'resolved');

-- The next consolidation looks again at the conflicts that were dropped unanswered.
DELETE FROM store.judged WHERE memory_id IN (
    SELECT unnest(memory_ids) FROM store.reviews WHERE is_final AND status IN ('lapsed', 'undone'));
