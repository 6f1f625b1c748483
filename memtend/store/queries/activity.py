"""A corpus's activity by day, for reports. It only reads."""

from memtend.schemas.history import Day, History, OpenReviews, VerdictCount
from memtend.store.database import Transaction

_DAYS = """
    WITH changes AS (
        SELECT recorded_at::DATE AS day, sum(token_delta) AS token_change,
               count_if(operation = 'restore') AS restored,
               count_if(memory_delta > 0) - restored AS learnt,
               count_if(memory_delta < 0 AND operation IN ('expire', 'decay', 'evict'))
                   AS forgotten,
               count_if(memory_delta < 0 AND operation = 'merge') AS merged,
               count_if(memory_delta < 0) - forgotten - merged AS deleted
        FROM store.audit WHERE corpus = $corpus GROUP BY day
    ), calls AS (
        SELECT called_at::DATE AS day, count(*) AS calls, sum(prompt_tokens) AS prompt_tokens,
               sum(completion_tokens) AS completion_tokens, sum(cost_usd) AS usd,
               count(*) - count(cost_usd) AS unpriced_calls
        FROM store.model_calls WHERE corpus = $corpus GROUP BY day
    ), reads AS (
        SELECT day, queries, query_tokens, recalled_tokens FROM store.recalls WHERE corpus = $corpus
    ), active AS (
        FROM changes FULL JOIN calls USING (day) FULL JOIN reads USING (day)
    ), calendar AS (
        SELECT unnest(generate_series(min(day), greatest(max(day), $now::DATE), INTERVAL 1 DAY))
                   ::DATE AS day
        FROM active
    )
    SELECT day, coalesce(COLUMNS(* EXCLUDE day), 0)
    FROM (FROM calendar LEFT JOIN active USING (day)) ORDER BY day"""


def of_corpus(tx: Transaction, corpus: str) -> History:
    verdicts = """SELECT action, refusal, count(*) AS count FROM store.verdicts
                  WHERE corpus = $corpus GROUP BY ALL ORDER BY count DESC, action, refusal"""
    reviews = """SELECT kind, count(*) AS count, min(opened_at)::DATE AS oldest FROM store.reviews
                 WHERE corpus = $corpus AND status = 'open' GROUP BY kind ORDER BY oldest, kind"""
    return History(
        today=tx.now.date(),
        days=tuple(tx.models(Day, _DAYS, corpus=corpus, now=tx.now)),
        verdicts=tuple(tx.models(VerdictCount, verdicts, corpus=corpus)),
        open_reviews=tuple(tx.models(OpenReviews, reviews, corpus=corpus)),
    )
