"""What was spent on chat models, and the replies that it bought."""

from collections.abc import Collection, Mapping, Sequence

from memtend.schemas.run import ModelCall, Reply, Spent
from memtend.store.database import Transaction

_SPENT = """
    SELECT count(*) AS calls, coalesce(sum(prompt_tokens + completion_tokens), 0) AS tokens,
           CASE WHEN count(cost_usd) = count(*) THEN coalesce(sum(cost_usd), 0) END AS usd
    FROM store.model_calls"""


def spent_by_run(tx: Transaction, run_id: str) -> Spent:
    return tx.models(Spent, f"{_SPENT} WHERE run_id = $id", id=run_id)[0]


def spent_today(tx: Transaction, corpus: str) -> Spent:
    """Calls of unknown cost are left out of the dollars, as another model may have made them."""
    today = "WHERE corpus = $corpus AND called_at::DATE = $now::DATE"
    spent = tx.models(Spent, f"{_SPENT} {today}", corpus=corpus, now=tx.now)[0]
    usd = f"SELECT coalesce(sum(cost_usd), 0) FROM store.model_calls {today}"
    return spent.but(usd=tx.value(usd, corpus=corpus, now=tx.now))


def record_calls(tx: Transaction, run_id: str, corpus: str, calls: Sequence[ModelCall]) -> None:
    tx.insert("model_calls", calls, run_id=run_id, corpus=corpus)


def replies(tx: Transaction, corpus: str, topics: Collection[str]) -> list[Reply]:
    """Oldest first, as a later reply to the same request replaces an earlier one."""
    return tx.models(
        Reply,
        """SELECT request, topic, body FROM store.replies
           WHERE corpus = $corpus AND body IS NOT NULL AND topic IN (SELECT unnest($topics))
           ORDER BY stored_at""",
        corpus=corpus,
        topics=list(topics),
    )


def keep_replies(
    tx: Transaction, corpus: str, bought: Sequence[Reply], lineages: Mapping[str, Collection[str]]
) -> None:
    rows = [{**dict(reply), "lineage": list(lineages[reply.topic])} for reply in bought]
    tx.insert("replies", rows, corpus=corpus, stored_at=tx.now)
