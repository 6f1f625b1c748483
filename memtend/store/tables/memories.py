"""Reading memories. Only `apply` writes them."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from memtend.errors import NotFoundError
from memtend.rules.forgetting import ForgetFacts
from memtend.schemas.memory import Memory, Priority
from memtend.schemas.recall import Recalled
from memtend.store.database import Transaction
from memtend.store.tables import profiles


def by_id(tx: Transaction, ids: Iterable[str]) -> dict[str, Memory]:
    query = "FROM store.memories WHERE id IN (SELECT unnest($ids::VARCHAR[]))"
    return {memory.id: memory for memory in tx.models(Memory, query, ids=list(ids))}


def get(tx: Transaction, memory_id: str) -> Memory:
    if memory := by_id(tx, [memory_id]).get(memory_id):
        return memory
    raise NotFoundError(f"There is no memory {memory_id!r}.")


def of_corpus(tx: Transaction, corpus: str) -> list[Memory]:
    query = "FROM store.memories WHERE corpus = $corpus ORDER BY arrival"
    return tx.models(Memory, query, corpus=corpus)


def with_texts(tx: Transaction, corpus: str, texts: Collection[str]) -> list[Memory]:
    return tx.models(
        Memory,
        "FROM store.memories WHERE corpus = $corpus AND text IN (SELECT unnest($texts::VARCHAR[]))",
        corpus=corpus,
        texts=list(texts),
    )


def chained(tx: Transaction, corpus: str, subjects: Collection[str | None]) -> dict[str, Memory]:
    """These subjects' ended memories, and those that ended them."""
    found = tx.models(
        Memory,
        """WITH theirs AS (
               FROM store.memories WHERE corpus = $corpus
               AND coalesce(subject, '') IN (SELECT unnest($subjects::VARCHAR[])))
           FROM theirs WHERE valid_to IS NOT NULL OR id IN (SELECT superseded_by FROM theirs)
           ORDER BY arrival""",
        corpus=corpus,
        subjects=[subject or "" for subject in subjects],
    )
    return {memory.id: memory for memory in found}


def ended_by(tx: Transaction, ids: Collection[str]) -> dict[str, Memory]:
    query = "FROM store.memories WHERE superseded_by IN (SELECT unnest($ids::VARCHAR[]))"
    return {memory.id: memory for memory in tx.models(Memory, query, ids=ids)} if ids else {}


def suggested(tx: Transaction, corpus: str) -> list[Memory]:
    """Suggestions that wait for the engine's verdict: those that no person was asked about."""
    return tx.models(
        Memory,
        """FROM store.memories
           WHERE corpus = $corpus AND status = 'proposed' AND source = 'agent' AND id NOT IN (
               SELECT unnest(memory_ids) FROM store.reviews WHERE corpus = $corpus)
           ORDER BY arrival""",
        corpus=corpus,
    )


def recallable(tx: Transaction, corpus: str) -> list[Recalled]:
    """The active memories, ended ones too, in the order in which they were said."""
    return tx.models(
        Recalled,
        f"""SELECT * EXCLUDE (citations), id IN ({profiles.FACTS}) AS in_profile, id IN (
               SELECT unnest(memory_ids) FROM store.reviews
               WHERE kind = 'conflict' AND status = 'open') AS disputed
           FROM store.memories WHERE corpus = $corpus AND status = 'active'
           ORDER BY created_at, arrival""",
        corpus=corpus,
    )


def tokens_by_subject(tx: Transaction, corpus: str) -> dict[str | None, int]:
    rows = tx.rows(
        """SELECT subject, sum(store.count_tokens(text))::BIGINT FROM store.memories
           WHERE corpus = $corpus AND status = 'active' AND valid_to IS NULL GROUP BY subject""",
        corpus=corpus,
    )
    return dict(rows)


def unjudged(tx: Transaction, corpus: str) -> list[str]:
    """Memories that are new or changed since consolidation last saw them, longest waiting first."""
    return tx.column(
        """SELECT id FROM store.memories
           WHERE corpus = $corpus AND status = 'active' AND valid_to IS NULL
             AND id NOT IN (SELECT memory_id FROM store.judged)
           ORDER BY arrival""",
        corpus=corpus,
    )


def forget_facts(tx: Transaction, corpus: str, now: datetime) -> list[ForgetFacts]:
    rows = tx.rows(
        f"""SELECT id, subject, priority, store.count_tokens(text),
                  store.is_protected(pinned, source, priority) OR id IN (
                      SELECT unnest(memory_ids) FROM store.reviews
                      WHERE kind = 'conflict' AND status = 'open'),
                  status = 'active' AND valid_to IS NULL,
                  epoch($now - greatest(renewed_at, last_recalled_at)) / 86400,
                  coalesce(expires_at <= $now, false),
                  list_unique([c.conversation_key FOR c IN citations]), coalesce(recalls, 0),
                  id IN ({profiles.FACTS})
           FROM store.memories m LEFT JOIN store.uses u ON u.memory_id = m.id
           WHERE m.corpus = $corpus ORDER BY arrival""",
        corpus=corpus,
        now=now,
    )
    return [ForgetFacts(i, subject, Priority(level), *rest) for i, subject, level, *rest in rows]


def judged_before(tx: Transaction, corpus: str, moment: datetime, limit: int) -> list[str]:
    return tx.column(
        """SELECT memory_id FROM store.judged WHERE corpus = $corpus AND judged_at < $moment
           ORDER BY judged_at, memory_id LIMIT $limit""",
        corpus=corpus,
        moment=moment,
        limit=limit,
    )


def mark_judged(tx: Transaction, corpus: str, ids: Collection[str]) -> None:
    if not ids:
        return
    _clear(tx, "judged", ids)
    tx.execute(
        """INSERT INTO store.judged SELECT id, corpus, $now FROM store.memories
           WHERE corpus = $corpus AND valid_to IS NULL
             AND id IN (SELECT unnest($ids::VARCHAR[]))""",
        now=tx.now,
        corpus=corpus,
        ids=list(ids),
    )


def hand_on_use(tx: Transaction, survivors: Mapping[str, str]) -> None:
    """A survivor inherits the recalls of what is merged into it, or it might expire next."""
    if survivors:
        tx.execute(
            """INSERT INTO store.uses
               SELECT survivor, corpus, sum(recalls), max(last_recalled_at) FROM store.uses
               JOIN (SELECT unnest($gone) AS memory_id, unnest($kept) AS survivor) USING (memory_id)
               GROUP BY ALL
               ON CONFLICT DO UPDATE SET recalls = recalls + excluded.recalls,
                   last_recalled_at = greatest(last_recalled_at, excluded.last_recalled_at)""",
            gone=list(survivors),
            kept=list(survivors.values()),
        )


def replace(
    tx: Transaction,
    before: Mapping[str, Memory],
    after: Mapping[str, Memory | None],
    arrivals: Mapping[str, int],
) -> None:
    """Store the new images, and drop what was derived from the old ones."""
    if not after:
        return
    kept_arrivals = tx.rows(
        """DELETE FROM store.memories WHERE id IN (SELECT unnest($ids::VARCHAR[]))
           RETURNING id, arrival""",
        ids=list(after),
    )
    arrivals = {**arrivals, **dict(kept_arrivals)}
    tx.insert("memories", [{**dict(m), "arrival": arrivals[m.id]} for m in after.values() if m])

    changed = [(old, after[old.id]) for old in before.values() if old.id in after]
    _clear(tx, "uses", [old.id for old, new in changed if not new])
    reworded = [old.id for old, new in changed if not new or new.text != old.text]
    _clear(tx, "vectors", reworded)
    _clear(tx, "profile_scores", reworded)
    _clear(
        tx,
        "judged",
        [
            old.id
            for old, new in changed
            if not new or new.valid_to or (new.text, new.project) != (old.text, old.project)
        ],
    )


def _clear(tx: Transaction, table: str, ids: Collection[str]) -> None:
    if ids:
        tx.execute(
            f"DELETE FROM store.{table} WHERE memory_id IN (SELECT unnest($ids::VARCHAR[]))",
            ids=list(ids),
        )
