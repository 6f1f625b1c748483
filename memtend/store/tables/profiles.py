"""Which of a subject's memories are standing facts about them: home, work, health and the like."""

from collections.abc import Mapping

from memtend.store.database import Transaction

# A journal entry and a memory with a date of expiry are passing, whatever they say.
FACTS = """
    SELECT id FROM store.memories JOIN store.profile_scores ON memory_id = id
    WHERE score >= 0.5 AND valid_to IS NULL AND priority <> 'info' AND expires_at IS NULL"""

_UNSCORED = """
    SELECT id, text FROM store.memories
    WHERE corpus = $corpus AND subject IS NOT NULL AND status = 'active'
      AND id NOT IN (SELECT memory_id FROM store.profile_scores)"""


def texts_to_score(tx: Transaction, corpus: str, model: str) -> dict[str, bytes | None]:
    """Each with its packed vector, if this model has made one."""
    query = f"""SELECT text, vector FROM ({_UNSCORED})
                LEFT JOIN store.vectors ON memory_id = id AND model = $model"""
    return dict(tx.rows(query, corpus=corpus, model=model))


def save(tx: Transaction, corpus: str, by_text: Mapping[str, float]) -> None:
    tx.execute(
        f"""INSERT INTO store.profile_scores SELECT id, $corpus, score FROM ({_UNSCORED})
            JOIN (SELECT unnest($texts) AS text, unnest($scores) AS score) USING (text)""",
        corpus=corpus,
        texts=list(by_text),
        scores=list(by_text.values()),
    )
