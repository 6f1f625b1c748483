"""Finding the memories that the forgetting policy may touch, so that no other is loaded.

`rules.forgetting` decides. These queries only have to miss nothing that it would choose.
"""

import math
from collections.abc import Collection
from datetime import datetime, timedelta

from memtend.rules import marks
from memtend.rules.forgetting import ForgetFacts
from memtend.schemas.memory import Priority
from memtend.schemas.policy import Forgetting
from memtend.store.connection import AMONG_IDS
from memtend.store.database import Transaction
from memtend.store.tables import memories, profiles
from memtend.store.tables.reviews import Dismissed

_THE_CORPUS = "FROM store.memories WHERE corpus = $corpus"
_CORE = f"""{_THE_CORPUS} AND priority IN ('strong', 'constraint')
            AND status = 'active' AND valid_to IS NULL"""
_FACTS = f"""
    SELECT id, subject, priority, store.count_tokens(text) AS tokens,
           store.is_protected(pinned, source, priority) OR id IN ({memories.DISPUTED}) AS spared,
           status = 'active' AND valid_to IS NULL AS active,
           epoch($now - greatest(renewed_at, last_recalled_at)) / 86400 AS idle_days,
           coalesce(expires_at <= $now, false) AS expired,
           list_unique([c.conversation_key FOR c IN citations]) AS evidence,
           coalesce(recalls, 0) AS recalls,
           {profiles.MAY_BE_A_FACT} AND coalesce(score, 0) >= {profiles.LEAST_SCORE} AS is_lasting,
           arrival
    FROM chosen LEFT JOIN store.uses u ON u.memory_id = id
    LEFT JOIN store.profile_scores p ON p.memory_id = id"""
_AGED = """NOT spared AND (expired OR NOT is_lasting AND idle_days > CASE priority
               WHEN 'info' THEN $info WHEN 'preference' THEN $preference ELSE $strong END)"""
_WEAKEST_FIRST = """active, list_position($priorities, priority), is_lasting,
    (1 + log2(greatest(1, evidence) + recalls)) * 0.5 ** (idle_days / $half_life), -idle_days"""


def at_risk(
    tx: Transaction, corpus: str, policy: Forgetting, now: datetime
) -> tuple[list[ForgetFacts], int]:
    """Those memories, oldest first, and how many others count towards `capacity`."""
    with_subject = "AND subject IS NULL" if policy.subject_capacity else ""
    rivals = f"{_THE_CORPUS} {with_subject}"
    count = tx.value(f"SELECT count(*) {rivals}", corpus=corpus)
    ids = {*_aged(tx, corpus, policy, now), *in_overfull_cores(tx, corpus, policy)}
    if policy.subject_capacity:
        ids.update(_of_overfull_subjects(tx, corpus, policy.subject_capacity))
    if policy.capacity and count > policy.capacity:
        # What a person has refused to crowd out must not be counted among the others.
        if dismissed := Dismissed(tx, corpus):
            every = tx.column(f"SELECT id {rivals}", corpus=corpus)
            ids.update(each for each in every if marks.crowding_out(each) in dismissed)
        ids.update(
            tx.column(
                f"""WITH chosen AS ({rivals}) SELECT id FROM ({_FACTS}) WHERE NOT spared
                    ORDER BY {_WEAKEST_FIRST}, arrival LIMIT $excess""",
                corpus=corpus,
                now=now,
                priorities=list(Priority),
                half_life=policy.half_life_days or math.inf,
                excess=count - policy.capacity,
            )
        )
    found = facts(tx, corpus, ids, now)
    return found, count - sum(not (policy.subject_capacity and m.subject) for m in found)


def facts(tx: Transaction, corpus: str, ids: Collection[str], now: datetime) -> list[ForgetFacts]:
    if not ids:
        return []
    query = f"""WITH chosen AS (FROM store.memories WHERE id {AMONG_IDS})
                SELECT * EXCLUDE (arrival) FROM ({_FACTS}) ORDER BY arrival"""
    rows = tx.rows(query, corpus=corpus, ids=ids, now=now)
    return [ForgetFacts(i, subject, Priority(level), *rest) for i, subject, level, *rest in rows]


def in_overfull_cores(tx: Transaction, corpus: str, policy: Forgetting) -> list[str]:
    return tx.column(
        f"""SELECT id {_CORE}
            QUALIFY sum(store.count_tokens(text)) OVER (PARTITION BY subject) > $budget""",
        corpus=corpus,
        budget=policy.core_tokens,
    )


def _aged(tx: Transaction, corpus: str, policy: Forgetting, now: datetime) -> list[str]:
    """Nothing decays sooner than a memory with no evidence and no use does."""
    decay = (policy.half_life_days or math.inf) * -math.log2(policy.min_strength)
    lives = {name: ttl or math.inf for name, ttl in policy.ttl_days}
    lives |= {name: min(lives[name], decay) for name in ("info", "preference")}
    # What was renewed since then is too young, whatever else is known of it.
    cutoffs = {
        f"{name}_cutoff": now - timedelta(days=min(days, 50_000)) for name, days in lives.items()
    }
    # Apart, each can skip whole blocks of rows by their statistics, which one OR cannot.
    old = (f"priority = '{name}' AND renewed_at < ${name}_cutoff" for name in lives)
    chosen = " UNION ALL ".join(
        f"{_THE_CORPUS} AND {each}" for each in ("expires_at <= $now", *old)
    )
    return tx.column(
        f"WITH chosen AS ({chosen}) SELECT DISTINCT id FROM ({_FACTS}) WHERE {_AGED}",
        corpus=corpus,
        now=now,
        **lives,
        **cutoffs,
    )


def _of_overfull_subjects(tx: Transaction, corpus: str, capacity: int) -> list[str]:
    return tx.column(
        f"""SELECT id {_THE_CORPUS} AND subject IN (
                SELECT subject {_THE_CORPUS} GROUP BY subject HAVING count(*) > $capacity)""",
        corpus=corpus,
        capacity=capacity,
    )
