"""How often memories are recalled. Queries themselves are not kept."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime

from memtend.store.database import Transaction


@dataclass
class DailyUse:
    """One corpus's use on one day."""

    last_recalled_at: datetime
    recalls: Counter[str] = field(default_factory=Counter)
    queries: int = 0
    query_tokens: int = 0
    recalled_tokens: int = 0


def add(tx: Transaction, corpus: str, day: date, tally: DailyUse) -> None:
    """Memories and corpora that have gone since they were served leave no row."""
    tx.execute("UPDATE store.state SET use_revision = use_revision + 1")
    tx.execute(
        """INSERT INTO store.uses
           SELECT id, corpus, times, $moment
           FROM (SELECT unnest($ids::VARCHAR[]) AS id, unnest($times::BIGINT[]) AS times)
           JOIN (SELECT id, corpus FROM store.memories WHERE id IN (SELECT unnest($ids))) USING (id)
           WHERE corpus = $corpus
           ON CONFLICT DO UPDATE SET recalls = recalls + excluded.recalls,
               last_recalled_at = greatest(last_recalled_at, excluded.last_recalled_at)""",
        corpus=corpus,
        ids=list(tally.recalls),
        times=list(tally.recalls.values()),
        moment=tally.last_recalled_at,
    )
    tx.execute(
        """INSERT INTO store.recalls
           SELECT name, $day, $queries, $query_tokens, $recalled_tokens
           FROM store.corpora WHERE name = $corpus AND $queries > 0
           ON CONFLICT DO UPDATE SET queries = queries + excluded.queries,
               query_tokens = query_tokens + excluded.query_tokens,
               recalled_tokens = recalled_tokens + excluded.recalled_tokens""",
        corpus=corpus,
        day=day,
        queries=tally.queries,
        query_tokens=tally.query_tokens,
        recalled_tokens=tally.recalled_tokens,
    )
