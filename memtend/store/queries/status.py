"""How each corpus stands, and when the sweep last came by."""

from memtend.schemas.run import Pass
from memtend.schemas.status import CorpusStatus, Sweep, Workload
from memtend.store.database import Transaction

_DUE = """FROM store.conversations JOIN store.transcripts t USING (key)
          WHERE t.corpus = name AND status = 'waiting' AND due_at <= $now"""
# An old log is late only from when it was handed over.
_BACKLOG_AGE = f"(SELECT coalesce(epoch($now - min(greatest(due_at, stored_at))), 0) {_DUE})"


def of_corpora(tx: Transaction) -> list[CorpusStatus]:
    return tx.models(
        CorpusStatus,
        f"""SELECT name, privacy, enabled, engine, {_BACKLOG_AGE} AS backlog_age_seconds,
                  (SELECT count(*) FROM store.memories
                   WHERE corpus = name AND status = 'active' AND valid_to IS NULL) AS memories,
                  (SELECT coalesce(sum(store.count_tokens(text)), 0)::BIGINT FROM store.memories
                   WHERE corpus = name AND status = 'active' AND valid_to IS NULL) AS tokens,
                  (SELECT coalesce(histogram(status), MAP {{}}) FROM store.conversations
                   WHERE corpus = name AND status <> 'erased') AS conversations,
                  (SELECT coalesce(histogram(kind), MAP {{}}) FROM store.reviews
                   WHERE corpus = name AND status = 'open') AS open_reviews,
                  (SELECT arg_max(struct_pack(id, corpus, flow, actor, status, started_at,
                                              finished_at, error), started_at)
                   FROM store.runs WHERE corpus = name) AS last_run,
                  (SELECT coalesce(list(pass ORDER BY list_position($passes, pass)), [])
                   FROM unnest($passes) AS every(pass) WHERE pass NOT IN (
                       SELECT flow FROM store.runs WHERE corpus = name AND status = 'completed'))
                      AS never_run_by_hand
           FROM store.corpora ORDER BY name""",
        passes=list(Pass),
        now=tx.now,
    )


def workloads(tx: Transaction) -> list[Workload]:
    return tx.models(
        Workload,
        f"""SELECT name AS corpus, (SELECT count(*) {_DUE}) AS backlog_conversations,
                   {_BACKLOG_AGE} AS backlog_age_seconds,
                   (SELECT count(*) FROM store.reviews WHERE corpus = name AND status = 'open')
                       AS open_reviews,
                   count(called_at) AS model_calls, coalesce(sum(cost_usd), 0) AS model_cost_usd,
                   coalesce(sum(prompt_tokens + completion_tokens), 0)::BIGINT AS model_tokens
            FROM store.corpora LEFT JOIN store.model_calls calls ON calls.corpus = name
            GROUP BY name ORDER BY name""",
        now=tx.now,
    )


def last_sweep(tx: Transaction) -> Sweep | None:
    return next(iter(tx.models(Sweep, "FROM store.state WHERE swept_at IS NOT NULL")), None)
