"""How each corpus stands."""

from memtend.schemas.status import CorpusStatus
from memtend.warehouse.store import Transaction


def of_corpora(tx: Transaction) -> list[CorpusStatus]:
    return tx.models(
        CorpusStatus,
        """SELECT name, privacy, enabled, engine,
                  (SELECT count(*) FROM store.memories WHERE corpus = name AND status = 'active')
                      AS memories,
                  (SELECT coalesce(sum(ceil(length(text) / 4)), 0)::BIGINT FROM store.memories
                   WHERE corpus = name AND status = 'active') AS tokens,
                  (SELECT coalesce(histogram(status), MAP {}) FROM store.conversations
                   WHERE corpus = name AND status <> 'erased') AS conversations,
                  (SELECT coalesce(histogram(kind), MAP {}) FROM store.reviews
                   WHERE corpus = name AND status = 'open') AS open_reviews,
                  (SELECT arg_max(struct_pack(id, corpus, flow, actor, status, started_at,
                                              finished_at, error), started_at)
                   FROM store.runs WHERE corpus = name) AS last_run
           FROM store.corpora ORDER BY name""",
    )
