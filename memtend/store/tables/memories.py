"""Reading memories. Only `apply` writes them."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime

from pydantic import Field

from memtend.errors import NotFoundError
from memtend.schemas.memory import Memory, Status
from memtend.schemas.recall import Recalled
from memtend.store.connection import AMONG_IDS, looked_up
from memtend.store.database import Transaction
from memtend.store.tables import profiles

DISPUTED = """SELECT unnest(memory_ids) FROM store.reviews
              WHERE corpus = $corpus AND kind = 'conflict' AND status = 'open'"""

_ROWS_A_READ = 1000
_NAMED = looked_up("memories", "id")
_STANDS = "status = 'active' AND valid_to IS NULL"
_TOKENS = "sum(store.count_tokens(text))::BIGINT"
_UNJUDGED = f"""FROM store.memories ANTI JOIN store.judged ON memory_id = id
                WHERE corpus = $corpus AND {_STANDS}"""


class Arrived(Recalled):
    """`in_profile` only says that it may be, if its score is high enough."""

    # Its first audit entry.
    arrival: int = Field(exclude=True)


def by_id(tx: Transaction, ids: Iterable[str]) -> dict[str, Memory]:
    if not (ids := list(ids)):
        return {}
    found = tx.models(Memory, f"FROM store.memories WHERE id {AMONG_IDS}", ids=ids)
    return {memory.id: memory for memory in found}


def get(tx: Transaction, memory_id: str) -> Memory:
    if memory := by_id(tx, [memory_id]).get(memory_id):
        return memory
    raise NotFoundError(f"There is no memory {memory_id!r}.")


def of_corpus(tx: Transaction, corpus: str) -> list[Memory]:
    query = "FROM store.memories WHERE corpus = $corpus ORDER BY arrival"
    return tx.models(Memory, query, corpus=corpus)


def part_of(tx: Transaction, corpus: str, number: int, count: int) -> list[Memory]:
    query = "FROM store.memories WHERE corpus = $corpus AND hash(id) % $count = $number"
    return tx.models(Memory, query, corpus=corpus, number=number, count=count)


def proposed(tx: Transaction) -> list[str]:
    return tx.column("SELECT id FROM store.memories WHERE status = 'proposed'")


def namesakes(tx: Transaction, corpus: str, others: Collection[Memory]) -> list[Memory]:
    """The memories that have the text of one of these, and the subject of one."""
    if not others:
        return []
    theirs, given = _of_subjects(corpus, {memory.subject for memory in others})
    query = f"FROM ({theirs}) WHERE text IN (SELECT unnest($texts::VARCHAR[]))"
    return tx.models(Memory, query, **given, texts={memory.text for memory in others})


def standing_like(tx: Transaction, corpus: str, others: Collection[Memory]) -> list[Memory]:
    """Those that may say the same as one of these, but for case, spacing or a final stop."""
    theirs, given = _of_subjects(corpus, {memory.subject for memory in others})
    letters = r"regexp_replace(lower(text), '[\s.!。]', '', 'g')"
    query = f"""SELECT id FROM ({theirs}) WHERE {_STANDS}
                AND {letters} IN (SELECT {letters} FROM unnest($texts::VARCHAR[]) AS new(text))"""
    alike = tx.column(query, **given, texts={memory.text for memory in others})
    return list(by_id(tx, alike).values())


def newest_first(
    tx: Transaction, corpus: str, subject: str | None, *, before: int | None, ended_too: bool
) -> Iterator[tuple[int, Memory]]:
    """A subject's active memories that arrived before this one did, each with its arrival."""
    theirs, given = _of_subjects(corpus, [subject])
    query = f"""SELECT arrival, to_json(found) FROM ({theirs}) AS found
                WHERE status = 'active' AND ($ended_too OR valid_to IS NULL)
                  AND coalesce(arrival < $before::BIGINT, true)
                  AND coalesce(expires_at > $now, true)
                ORDER BY arrival DESC LIMIT {_ROWS_A_READ}"""
    while rows := tx.rows(query, **given, before=before, ended_too=ended_too, now=tx.now):
        yield from ((n, Memory.model_validate_json(row, extra="ignore")) for n, row in rows)
        before = rows[-1][0]


def subjects_labelled(tx: Transaction, corpus: str, metadata: Mapping[str, object]) -> list[str]:
    """Those that have a memory with all this metadata. It scans the corpus."""
    query = """SELECT DISTINCT subject FROM store.memories
               WHERE corpus = $corpus AND subject IS NOT NULL
                 AND json_contains(json_array(metadata, earlier_metadata), $wanted::JSON)
               ORDER BY subject"""
    return tx.column(query, corpus=corpus, wanted=json.dumps(metadata))


def chained(tx: Transaction, corpus: str, subjects: Collection[str | None]) -> dict[str, Memory]:
    """These subjects' ended memories, and those that ended them."""
    theirs, given = _of_subjects(corpus, subjects)
    query = f"""WITH theirs AS ({theirs})
                FROM theirs WHERE valid_to IS NOT NULL OR id IN (SELECT superseded_by FROM theirs)
                ORDER BY arrival"""
    return {memory.id: memory for memory in tx.models(Memory, query, **given)}


def active_of(
    tx: Transaction, corpus: str, subjects: Collection[str | None], *, ended_too: bool = True
) -> list[tuple[str, str | None, str | None]]:
    """The id, subject and project of each, in the order in which they were said."""
    theirs, given = _of_subjects(corpus, subjects)
    return tx.rows(
        f"""SELECT id, subject, project FROM ({theirs})
            WHERE status = 'active' AND ($ended_too OR valid_to IS NULL)
            ORDER BY created_at, arrival""",
        **given,
        ended_too=ended_too,
    )


def with_subject_changed_after(tx: Transaction, corpus: str, seq: int) -> list[str]:
    changed = tx.column(
        "SELECT memory_id FROM store.audit WHERE seq > $seq AND corpus = $corpus",
        corpus=corpus,
        seq=seq,
    )
    query = f"SELECT id FROM {_NAMED} WHERE subject IS NOT NULL"
    return tx.column(query, ids=changed) if changed else []


def active_texts(tx: Transaction, ids: Collection[str]) -> dict[str, str]:
    query = f"SELECT id, text FROM {_NAMED} WHERE status = 'active'"
    return dict(tx.rows(query, ids=ids))


def _of_subjects(corpus: str, subjects: Collection[str | None]) -> tuple[str, dict[str, object]]:
    """A query and its parameters. An index serves the named subjects, which an OR would prevent."""
    query = f"FROM {looked_up('memories', 'subject', 'subjects')} WHERE corpus = $corpus"
    if None in subjects:
        query += " UNION ALL FROM store.memories WHERE corpus = $corpus AND subject IS NULL"
    return query, {"corpus": corpus, "subjects": list(filter(None, subjects))}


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


def recallable(tx: Transaction, ids: Collection[str]) -> list[Arrived]:
    """Those that are active, ended ones too."""
    query = f"""SELECT * EXCLUDE (citations), {profiles.MAY_BE_A_FACT} AS in_profile
                FROM {_NAMED} WHERE status = 'active'"""
    return tx.models(Arrived, query, ids=ids)


def just_written(tx: Transaction) -> list[Arrived]:
    """As `recallable` would give those that this transaction has stored."""
    return [
        Arrived.model_validate(
            dict(memory, arrival=arrival, in_profile=profiles.may_be_a_fact(memory)), extra="ignore"
        )
        for memory, arrival in tx.written.memories.values()
        if memory.status is Status.ACTIVE
    ]


def standing(tx: Transaction, corpus: str) -> list[Recalled]:
    """In the order in which they were said."""
    return tx.models(
        Recalled,
        f"""SELECT * EXCLUDE (citations), id IN ({DISPUTED}) AS disputed FROM store.memories
            WHERE corpus = $corpus AND status = 'active' AND valid_to IS NULL
            ORDER BY created_at, arrival""",
        corpus=corpus,
    )


def disputed(tx: Transaction, corpus: str) -> list[str]:
    return tx.column(DISPUTED, corpus=corpus)


def tokens_by_subject(
    tx: Transaction, corpus: str, subjects: Collection[str | None] | None = None
) -> dict[str | None, int]:
    whole = ("FROM store.memories WHERE corpus = $corpus", {"corpus": corpus})
    theirs, given = whole if subjects is None else _of_subjects(corpus, subjects)
    query = f"SELECT subject, {_TOKENS} FROM ({theirs}) WHERE {_STANDS} GROUP BY subject"
    return dict(tx.rows(query, **given))


def tokens(tx: Transaction, corpus: str, *, enough: int) -> int:
    """It may stop counting once there are `enough`, as every memory has a token."""
    query = f"""SELECT {_TOKENS} FROM (
                    FROM store.memories WHERE corpus = $corpus AND {_STANDS} LIMIT $enough)"""
    return tx.value(query, corpus=corpus, enough=enough) or 0


def next_to_judge(
    tx: Transaction, corpus: str, limit: int, without: Collection[str] = ()
) -> tuple[list[str], int]:
    """Those that are new or changed since they were judged, oldest first, and how many wait."""
    rows = tx.rows(
        f"""SELECT id, count(*) OVER () {_UNJUDGED} AND id NOT {AMONG_IDS}
            ORDER BY arrival LIMIT $limit""",
        corpus=corpus,
        limit=limit,
        ids=without,
    )
    return [memory_id for memory_id, _ in rows], rows[0][1] if rows else 0


def remembered(tx: Transaction, corpus: str, limit: int) -> list[str]:
    """What agents have written and no run has judged, oldest first."""
    query = f"SELECT id {_UNJUDGED} AND source = 'agent' ORDER BY arrival LIMIT $limit"
    return tx.column(query, corpus=corpus, limit=limit)


def count_unjudged(tx: Transaction, corpus: str, among: Collection[str] | None = None) -> int:
    if among is None:
        return int(tx.value(f"SELECT count(*) {_UNJUDGED}", corpus=corpus))
    return int(
        tx.value(f"SELECT count(*) {_UNJUDGED} AND id {AMONG_IDS}", corpus=corpus, ids=among)
    )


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
        f"""INSERT INTO store.judged SELECT id, corpus, $now FROM {_NAMED}
            WHERE corpus = $corpus AND valid_to IS NULL""",
        now=tx.now,
        corpus=corpus,
        ids=list(ids),
    )


def mark_all_unjudged(tx: Transaction, corpus: str) -> None:
    tx.execute("DELETE FROM store.judged WHERE corpus = $corpus", corpus=corpus)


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
    if stored := [memory_id for memory_id in after if memory_id in before]:
        query = f"DELETE FROM store.memories WHERE id {AMONG_IDS} RETURNING id, arrival"
        arrivals = {**arrivals, **dict(tx.rows(query, ids=stored))}
    tx.insert("memories", [{**dict(m), "arrival": arrivals[m.id]} for m in after.values() if m])
    for memory_id, new in after.items():
        tx.written.memories.pop(memory_id, None)
        if new:
            tx.written.memories[memory_id] = new, arrivals[memory_id]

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
