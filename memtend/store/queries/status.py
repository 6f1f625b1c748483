"""How each corpus stands, and when the sweep last came by."""

from memtend.schemas.run import Pass
from memtend.schemas.status import CorpusStatus, Sweep
from memtend.store.database import Transaction


def of_corpora(tx: Transaction) -> list[CorpusStatus]:
    return tx.models(
        CorpusStatus,
        """SELECT name, privacy, enabled, engine,
                  (SELECT count(*) FROM store.memories
                   WHERE corpus = name AND status = 'active' AND valid_to IS NULL) AS memories,
                  (SELECT coalesce(sum(store.count_tokens(text)), 0)::BIGINT FROM store.memories
                   WHERE corpus = name AND status = 'active' AND valid_to IS NULL) AS tokens,
                  (SELECT coalesce(histogram(status), MAP {}) FROM store.conversations
                   WHERE corpus = name AND status <> 'erased') AS conversations,
                  (SELECT coalesce(histogram(kind), MAP {}) FROM store.reviews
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
    )


def last_sweep(tx: Transaction) -> Sweep | None:
    return next(iter(tx.models(Sweep, "FROM store.state WHERE swept_at IS NOT NULL")), None)
