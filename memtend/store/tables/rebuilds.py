"""What a rebuild asks of the store, and how it winds its scratch copy back."""

from collections.abc import Collection

from memtend.schemas.rebuild import REBUILD, LearntConversation
from memtend.schemas.review import ReviewQuestion
from memtend.store.database import Transaction
from memtend.store.tables import plans

# What waits to be learnt, and how far each source has been read.
_WORK_IN_HAND = (
    "transcripts",
    "claims",
    "drafts",
    "provider_requests",
    "source_files",
    "source_cursors",
)
_AMONG_KEYS = "IN (SELECT unnest($keys::VARCHAR[]))"


def learnt_conversations(tx: Transaction, corpus: str) -> list[LearntConversation]:
    return tx.models(
        LearntConversation,
        """SELECT c.*, coalesce(started_at, due_at) AS learnt_at
           FROM store.conversations c LEFT JOIN store.runs ON runs.id = run_id
           WHERE c.corpus = $corpus AND c.status <> 'erased' AND watermark > 0 ORDER BY arrival""",
        corpus=corpus,
    )


def touched_by_people(tx: Transaction, corpus: str) -> set[str]:
    """The memories that no run alone has shaped. Neither log forgets who acted.

    An erasure only takes a source away, and undoing a rebuild decides nothing about a memory.
    """
    found = tx.column(
        """WITH RECURSIVE rebuilding AS (
               SELECT id FROM store.runs WHERE corpus = $corpus AND flow = $flow
               UNION SELECT run_id FROM store.reversals JOIN rebuilding ON id = target_id)
           SELECT memory_id FROM store.audit
           WHERE corpus = $corpus AND NOT starts_with(actor, 'pipeline')
             AND operation NOT IN ('confirm', 'erase') AND run_id NOT IN (FROM rebuilding)
           UNION SELECT unnest(memory_ids)
           FROM store.reviews r JOIN store.runs ON runs.id = settled_in
           WHERE r.corpus = $corpus AND r.status IN ('approved', 'rejected', 'resolved')
             AND NOT starts_with(actor, 'pipeline')""",
        corpus=corpus,
        flow=REBUILD,
    )
    return set(found)


def forget_reading(scratch: Transaction, corpus: str) -> None:
    """Every source is then read from its start, as by a first run. What was erased stays out."""
    scratch.execute(
        "DELETE FROM store.conversations WHERE corpus = $corpus AND status <> 'erased'",
        corpus=corpus,
    )
    for table in _WORK_IN_HAND:
        scratch.execute(f"DELETE FROM store.{table} WHERE corpus = $corpus", corpus=corpus)


def narrow_to(scratch: Transaction, corpus: str, keys: Collection[str]) -> list[str]:
    """Leave these conversations as if new, and no others. Returns the others that were due."""
    given = {"corpus": corpus, "keys": list(keys)}
    scratch.execute(
        f"""DELETE FROM store.sightings
            WHERE corpus = $corpus AND citation.conversation_key {_AMONG_KEYS}""",
        **given,
    )
    others = scratch.rows(
        f"""DELETE FROM store.conversations WHERE corpus = $corpus AND NOT key {_AMONG_KEYS}
            RETURNING key, status""",
        **given,
    )
    return [key for key, status in others if status == "waiting"]


def unfinished(scratch: Transaction, corpus: str) -> list[tuple[str, str | None, str]]:
    """The key, id and reason of each conversation that was not learnt from again."""
    return scratch.rows(
        """SELECT key, id, reason FROM store.conversations
           WHERE corpus = $corpus AND status <> 'curated' ORDER BY arrival""",
        corpus=corpus,
    )


def open_questions(scratch: Transaction, run_id: str) -> list[ReviewQuestion]:
    """Without the texts of their memories."""
    query = """SELECT *, [] AS texts FROM store.reviews
               WHERE run_id = $id AND status = 'open' ORDER BY opened_at, id"""
    return scratch.models(ReviewQuestion, query, id=run_id)


def drop_waiting(tx: Transaction, corpus: str) -> list[str]:
    """Drop the plans of the corpus's rebuilds that were not applied, and return their runs."""
    dropped = tx.column(
        """UPDATE store.runs SET status = 'rejected'
           WHERE corpus = $corpus AND flow = $flow AND status = 'planned' RETURNING id""",
        corpus=corpus,
        flow=REBUILD,
    )
    for run_id in dropped:
        plans.discard(tx, run_id)
    return dropped
