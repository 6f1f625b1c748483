"""What agents have suggested."""

from datetime import datetime

from memtend.store.database import Transaction

FLOW = "suggest"


def made_since(tx: Transaction, corpus: str, actor: str, moment: datetime) -> int:
    """Counted in the store, so that a limit holds across processes and restarts."""
    query = """SELECT count(*) FROM store.runs WHERE corpus = $corpus
               AND flow = $flow AND actor = $actor AND started_at > $moment"""
    return int(tx.value(query, corpus=corpus, flow=FLOW, actor=actor, moment=moment))
